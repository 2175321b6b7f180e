//! Parts of URLs. As in ClickHouse they are found by looking for delimiters, and nothing is validated or normalized.

use std::io::Write;
use std::ops::Range;

use headrace_columns::{DataType, Result};
use memchr::{memchr, memchr2, memmem, memrchr};

use crate::Registry;
use crate::framework::Call;
use crate::framework::rowwise::{Out, Row, name_in, strings_type};

type Cut = fn(&[u8]) -> &[u8];

macro_rules! example {
    ($($name:expr),+) => {
        concat!($($name),+, "('https://www.example.com:8443/a/b?x=1&y=2#top')")
    };
}

/// A function and its variant that reads the host as RFC 3986 does.
macro_rules! both {
    ($name:literal) => {
        [example!($name), example!($name, "RFC")]
    };
}

pub(super) fn register(registry: &mut Registry) {
    registry.family("URLs");
    let of_hosts: [(_, Cut, _); _] = [
        (both!("domain"), |host| host, "The host."),
        (both!("domainWithoutWWW"), without_www, "The host without a leading www."),
        (both!("topLevelDomain"), top_level, "The last label of the host."),
        (
            both!("firstSignificantSubdomain"),
            |host| first_label(significant(without_www(host))),
            "The label before the public suffix.",
        ),
        (
            both!("cutToFirstSignificantSubdomain"),
            |host| significant(without_www(host)),
            "The host from that label on.",
        ),
        (both!("cutToFirstSignificantSubdomainWithWWW"), significant, "The same, where www may be that label."),
    ];
    for (examples, cut, summary) in of_hosts {
        for example in examples {
            let bind = move |call: &mut Call<'_>| {
                call.coerce("s")?;
                let is_rfc = call.name().ends_with("RFC");
                call.by_row(DataType::String, move |row, out| out.write(cut(&row.text(0)[host(row.text(0), is_rfc)])))
            };
            registry.function(name_in(example), 1..=1, bind).doc(summary, example);
        }
    }
    for example in both!("port") {
        let bind = |call: &mut Call<'_>| {
            call.coerce("si")?;
            let is_rfc = call.name().ends_with("RFC");
            call.by_row(DataType::UInt16, move |row, out| {
                out.number(port(row.text(0), is_rfc).unwrap_or(row.optional_int(1).unwrap_or(0) as u16))
            })
        };
        registry.function(name_in(example), 1..=2, bind).doc("The port, or a default.", example);
    }
    let parts: [(_, Cut, _); _] = [
        (
            example!("protocol"),
            |url| &url[..scheme_end(url).filter(|&end| url.len() - end > 3).unwrap_or(0)],
            "The scheme.",
        ),
        (example!("netloc"), network_location, "The user, password, host and port."),
        (example!("path"), |url| until(path_onward(url), b"?#"), "The path."),
        (example!("pathFull"), path_onward, "The path, query string and fragment."),
        (example!("queryString"), |url| url[query(url)].get(1..).unwrap_or_default(), "What is between ? and #."),
        (example!("fragment"), |url| url.get(until(url, b"#").len() + 1..).unwrap_or_default(), "What follows #."),
        (
            example!("queryStringAndFragment"),
            |url| memchr(b'?', url).map_or(&url[until(url, b"#").len()..], |at| &url[at + 1..]),
            "Both.",
        ),
        (example!("cutFragment"), |url| until(url, b"#"), "Without the fragment."),
        (
            example!("cutQueryStringAndFragment"),
            |url| until(url, if url.contains(&b'?') { b"?" } else { b"#" }),
            "Without either.",
        ),
    ];
    for (example, cut, summary) in parts {
        registry.cutting(name_in(example), cut).doc(summary, example);
    }
    registry
        .rewriting("cutQueryString", |url, out| write_without(url, query(url), out))
        .doc("Without the query string.", example!("cutQueryString"));
    registry
        .rewriting("cutWWW", |url, out| write_without(url, www(url), out))
        .doc("Without the host's www.", example!("cutWWW"));
    registry
        .rowwise("extractURLParameter", "ss", DataType::String, |row, out| {
            let url = row.text(0);
            out.write(
                parameter(url, row.text(1)).map_or(&[], |range| &url[range.start + row.text(1).len() + 1..range.end]),
            )
        })
        .doc("The value of a parameter.", "extractURLParameter('/a?x=1&y=2', 'y')");
    registry
        .rowwise("extractURLParameters", "s", strings_type(), |row, out| parameters(row.text(0), b"", out))
        .doc("Each name=value.", example!("extractURLParameters"));
    registry
        .rowwise("extractURLParameterNames", "s", strings_type(), |row, out| parameters(row.text(0), b"=", out))
        .doc("The names of the parameters.", example!("extractURLParameterNames"));
    registry
        .function("cutURLParameter", 2..=2, |call| {
            if call.type_of(1).is_string() {
                call.args[1] = call.apply("array", &[&call.args[1]])?;
            }
            call.coerce("sS")?;
            call.by_row(DataType::String, cut_parameters)
        })
        .doc("Without a parameter, or an array of them.", "cutURLParameter('/a?x=1&y=2', 'x')");
    registry
        .rowwise("URLHierarchy", "s", strings_type(), |row, out| hierarchy(row.text(0), true, out))
        .doc("The URL, cut after each part of its path.", example!("URLHierarchy"));
    registry
        .rowwise("URLPathHierarchy", "s", strings_type(), |row, out| hierarchy(row.text(0), false, out))
        .doc("The same without the scheme and host.", example!("URLPathHierarchy"));
    registry
        .rewriting("encodeURLComponent", |text, out| encode(text, b"%20", out))
        .doc("Percent-encodes.", "encodeURLComponent('a b')");
    registry
        .rewriting("encodeURLFormComponent", |text, out| encode(text, b"+", out))
        .doc("Percent-encodes, with + for a space.", "encodeURLFormComponent('a b')");
    registry
        .rewriting("decodeURLComponent", |text, out| decode(text, b'+', out))
        .doc("Percent-decodes.", "decodeURLComponent('a%20b')");
    registry
        .rewriting("decodeURLFormComponent", |text, out| decode(text, b' ', out))
        .doc("Percent-decodes, with + for a space.", "decodeURLFormComponent('a+b')");
}

fn until<'a>(text: &'a [u8], delimiters: &[u8]) -> &'a [u8] {
    &text[..text.iter().position(|byte| delimiters.contains(byte)).unwrap_or(text.len())]
}

fn write_without(url: &[u8], removed: Range<usize>, out: &mut Vec<u8>) {
    out.extend_from_slice(&url[..removed.start]);
    out.extend_from_slice(&url[removed.end..]);
}

/// Where the colon after a scheme is.
fn scheme_end(url: &[u8]) -> Option<usize> {
    let end = url.iter().position(|byte| !byte.is_ascii_alphanumeric() && !b"+-.".contains(byte))?;
    (url[0].is_ascii_alphabetic() && url[end] == b':').then_some(end)
}

/// Where the text after `scheme://` or `//` begins; else 0.
fn authority_start(url: &[u8]) -> usize {
    let slashes = scheme_end(url).map_or(0, |end| end + 1);
    if url[slashes..].starts_with(b"//") { slashes + 2 } else { 0 }
}

/// Empty unless it has a dot that is not its last byte.
fn host(url: &[u8], is_rfc: bool) -> Range<usize> {
    let first = authority_start(url);
    let authority = until(&url[first..], if is_rfc { b"/?#" } else { b":/?#" });
    let start = first + memrchr(b'@', authority).map_or(0, |at| at + 1);
    if is_rfc && url.get(start) == Some(&b'[') {
        return memchr(b']', &url[start..]).map_or(0..0, |length| start + 1..start + length);
    }
    let host = until(&url[start..], b":/?#");
    let is_valid = host.contains(&b'.')
        && !host.ends_with(b".")
        && until(authority, b" \t<>%{}|\\^~[];=&").len() >= start - first + host.len();
    if is_valid { start..start + host.len() } else { 0..0 }
}

fn without_www(host: &[u8]) -> &[u8] {
    host.strip_prefix(b"www.").unwrap_or(host)
}

fn top_level(host: &[u8]) -> &[u8] {
    let label = memrchr(b'.', host).map_or(&[][..], |dot| &host[dot + 1..]);
    if label.first().is_some_and(|&first| first > b'9') { label } else { &[] }
}

fn first_label(host: &[u8]) -> &[u8] {
    until(host, b".")
}

/// The last two labels, or three where the second last is one that countries put before their own.
fn significant(host: &[u8]) -> &[u8] {
    const SECOND_LEVELS: [&[u8]; 8] = [b"com", b"net", b"org", b"co", b"biz", b"gov", b"mil", b"edu"];
    let from_label = |back: usize| memchr::memrchr_iter(b'.', host).nth(back).map_or(host, |dot| &host[dot + 1..]);
    from_label(if SECOND_LEVELS.contains(&first_label(from_label(1))) { 2 } else { 1 })
}

fn port(url: &[u8], is_rfc: bool) -> Option<u16> {
    let rest = &url[Some(host(url, is_rfc)).filter(|host| !host.is_empty())?.end..];
    let digits = until(rest.strip_prefix(b"]").unwrap_or(rest).strip_prefix(b":")?, b"/?#");
    str::from_utf8(digits).ok()?.parse().ok()
}

fn network_location(url: &[u8]) -> &[u8] {
    let rest = &url[authority_start(url)..];
    let credentials = memchr(b'@', until(rest, b"?#"))
        .filter(|&at| until(&rest[..at], b"/").contains(&b':') || !rest[..at].contains(&b'/'));
    let start = credentials.unwrap_or(0);
    &rest[..start + until(&rest[start..], b"/?# \t<>%{}|\\^~[];=&").len()]
}

fn path_onward(url: &[u8]) -> &[u8] {
    let Some(slash) = memchr(b'/', url) else { return &[] };
    match url[slash..].strip_prefix(b"//") {
        Some(rest) => &rest[until(rest, b"/").len()..],
        None => &url[slash..],
    }
}

/// With its question mark.
fn query(url: &[u8]) -> Range<usize> {
    memchr(b'?', url).map_or(0..0, |start| start..start + until(&url[start..], b"#").len())
}

fn www(url: &[u8]) -> Range<usize> {
    let Some(first) = memchr(b'/', url).filter(|&at| url[at..].starts_with(b"//")).map(|at| at + 2) else {
        return 0..0;
    };
    let start = first + memchr(b'@', until(&url[first..], b":/?#")).map_or(0, |at| at + 1);
    if url[start..].starts_with(b"www.") && url.len() > start + 4 { start..start + 4 } else { 0..0 }
}

/// Where `name=value` is.
fn parameter(url: &[u8], name: &[u8]) -> Option<Range<usize>> {
    let first = memchr2(b'?', b'#', url)? + 1;
    let mut starts = memmem::find_iter(&url[first..], name).map(|at| first + at);
    let start = starts.find(|&at| b"?#&".contains(&url[at - 1]) && url.get(at + name.len()) == Some(&b'='))?;
    Some(start..start + name.len() + until(&url[start + name.len()..], b"&#").len())
}

fn parameters(url: &[u8], ends: &[u8], out: &mut Out) -> Result<()> {
    let all = memchr2(b'?', b'#', url).map_or(&[][..], |at| &url[at + 1..]);
    let mut pieces = all.split(|byte| b"&#".contains(byte)).peekable();
    while let Some(piece) = pieces.next() {
        let piece = &piece[memrchr(b'?', until(piece, b"=")).map_or(0, |at| at + 1)..];
        if pieces.peek().is_some() || piece.contains(&b'=') {
            out.piece(until(piece, ends));
        }
    }
    Ok(())
}

fn cut_parameters(row: &Row<'_>, out: &mut Out) -> Result<()> {
    let mut url = row.text(0).to_vec();
    for name in row.texts(1) {
        let Some(Range { start, end }) = parameter(&url, name) else { continue };
        url.drain(if url.get(end) == Some(&b'&') {
            start..end + 1
        } else {
            start - usize::from(url[start - 1] == b'&')..end
        });
    }
    out.write(&url)
}

fn hierarchy(url: &[u8], with_host: bool, out: &mut Out) -> Result<()> {
    let scheme = url.iter().take_while(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit()).count();
    if scheme == 0 || !url[scheme..].starts_with(b"://") || url.len() == scheme + 3 {
        if with_host && !url.is_empty() {
            out.piece(url);
        }
        return Ok(());
    }
    let host_end = scheme + 3 + until(&url[scheme + 3..], b"/?#").len();
    let (start, mut at) = if with_host { (0, url.len().min(host_end + 1)) } else { (host_end, host_end) };
    if with_host {
        out.piece(&url[..at]);
    }
    while let Some(skipped) = url[at..].iter().position(|byte| !b"/?#".contains(byte)) {
        at = url.len().min(at + skipped + until(&url[at + skipped..], b"/?#").len() + 1);
        out.piece(&url[start..at]);
    }
    Ok(())
}

fn encode(text: &[u8], space: &[u8], out: &mut Vec<u8>) {
    for &byte in text {
        match byte {
            b' ' => out.extend_from_slice(space),
            _ if byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte) => out.push(byte),
            _ => _ = write!(out, "%{byte:02X}"),
        }
    }
}

fn decode(mut text: &[u8], plus: u8, out: &mut Vec<u8>) {
    while let Some(&byte) = text.split_off_first() {
        let digit = |at: usize| if byte == b'%' { char::from(*text.get(at)?).to_digit(16) } else { None };
        match digit(0).zip(digit(1)) {
            Some((high, low)) => {
                out.push((high << 4 | low) as u8);
                text = &text[2..];
            }
            None => out.push(if byte == b'+' { plus } else { byte }),
        }
    }
}
