//! Queries whose rows are several times the memory limit. The limit is the process's, so this file has one test.

mod support;

use headrace_columns::host::Host;
use headrace_pipeline::memory::{CountingAllocator, set_limit, used};
use support::Database;

#[global_allocator]
static ALLOCATOR: CountingAllocator<std::alloc::System> = CountingAllocator(std::alloc::System);

const ROWS: &str = "(SELECT number AS id, intHash64(number) AS hash, repeat('x', 150) || toString(number) AS text FROM numbers(200000))";

#[test]
fn queries_finish_under_the_limit_and_leave_no_file() {
    let queries = [
        format!(
            "SELECT count(), max(n), sum(s) FROM (SELECT text, count() AS n, sum(id) AS s FROM {ROWS} GROUP BY text)"
        ),
        format!("SELECT count(), sum(length(text)) FROM (SELECT DISTINCT text FROM {ROWS})"),
        format!("SELECT id, text FROM {ROWS} ORDER BY hash LIMIT 3 OFFSET 190000"),
        format!("SELECT count(), sum(a.id * length(b.text)) FROM {ROWS} AS a JOIN {ROWS} AS b ON a.text = b.text"),
        format!(
            "SELECT sum(n * id), sum(s), max(before) FROM (SELECT id, row_number() OVER w AS n, sum(id) OVER w AS s, \
            lag(text) OVER w AS before FROM {ROWS} WINDOW w AS (ORDER BY hash))"
        ),
    ];
    let database = Database::standard(2);
    database.text("SET max_block_size = 2000");
    let file = database.host().temporary_file().unwrap();
    for sql in queries {
        set_limit(None);
        let expected = database.text(&sql);
        set_limit(Some(used() + (12 << 20)));
        assert_eq!(database.text(&sql), expected, "{sql}");
        assert_eq!(file.size().unwrap(), 0, "{sql}");
    }
}
