//! The names that other engines, such as Trino and Spark, have for functions that are here already.

use crate::Registry;

const ALIASES: [(&str, &str); 26] = [
    ("DAY_OF_MONTH", "toDayOfMonth"),
    ("DAY_OF_WEEK", "toDayOfWeek"),
    ("DAY_OF_YEAR", "toDayOfYear"),
    ("FORMAT_DATETIME", "formatDateTimeInJodaSyntax"),
    ("LAST_DAY_OF_MONTH", "toLastDayOfMonth"),
    ("WEEK_OF_YEAR", "toISOWeek"),
    ("YEAR_OF_WEEK", "toISOYear"),
    ("array_union", "arrayUnion"),
    ("current_timezone", "timezone"),
    ("from_base32", "base32Decode"),
    ("from_base64url", "base64URLDecode"),
    ("from_hex", "unhex"),
    ("is_finite", "isFinite"),
    ("is_infinite", "isInfinite"),
    ("is_nan", "isNaN"),
    ("levenshtein_distance", "editDistanceUTF8"),
    ("map_keys", "mapKeys"),
    ("map_values", "mapValues"),
    ("slice", "arraySlice"),
    ("to_base32", "base32Encode"),
    ("to_base64url", "base64URLEncode"),
    ("url_decode", "decodeURLFormComponent"),
    ("url_encode", "encodeURLFormComponent"),
    ("url_extract_host", "domainRFC"),
    ("url_extract_protocol", "protocol"),
    ("uuid", "generateUUIDv4"),
];

pub(super) fn register(registry: &mut Registry) {
    for (alias, name) in ALIASES {
        registry.defined(name).alias(alias).any_case();
    }
}
