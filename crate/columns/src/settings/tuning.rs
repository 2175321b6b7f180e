//! A server's settings that cannot change an answer. They are accepted and have no effect, so that real SQL pastes in.

const PREFIXES: &str = "\
    allow_experimental_ allow_suspicious_ async_insert background_ compile_ distributed_ enable_filesystem_cache \
    enable_optimize_ group_by_two_level_ load_balancing log_ max_bytes_before_ max_bytes_ratio_before_ \
    max_insert_ max_parallel_ max_streams_ memory_profiler_ merge_tree_ min_count_to_compile_ min_insert_block_ \
    optimize_ parallel_replicas_ preferred_ query_cache_ query_plan_ query_profiler_ read_in_order_ send_ \
    use_query_ use_skip_indexes wait_for_async_insert";

const NAMES: &str = "\
    alter_sync enable_analyzer enable_http_compression enable_parallel_replicas input_format_parallel_parsing \
    insert_quorum join_algorithm lightweight_deletes_sync max_partitions_per_insert_block \
    max_compress_block_size max_download_threads max_final_threads \
    max_joined_block_size_rows max_read_buffer_size min_compress_block_size mutations_sync \
    output_format_parallel_formatting prefer_localhost_replica priority replication_alter_partitions_sync \
    select_sequential_consistency use_uncompressed_cache wait_end_of_query";

pub(super) fn is_only_tuning(name: &str) -> bool {
    PREFIXES.split(' ').any(|prefix| name.starts_with(prefix)) || NAMES.split(' ').any(|known| name == known)
}
