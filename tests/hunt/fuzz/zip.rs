//! Writing small ZIP archives, as seeds.

use crate::support::Database;

/// Each entry has a name, and the query whose result it holds. Entries are deflated and stored in turn.
pub fn archive(entries: &[(&str, &str)]) -> Vec<u8> {
    let database = Database::new(1);
    let (mut bytes, mut directory) = (Vec::new(), Vec::new());
    for (index, (name, sql)) in entries.iter().enumerate() {
        let run = |sql: &str| database.run(sql).expect("it writes the entry").bytes;
        let (plain, gzip) = (run(sql), run(&format!("{sql} SETTINGS output_format_compression = 'gzip'")));
        // Between gzip's header and its checksum is what ZIP has too.
        let (deflated, checksum) = (&gzip[10..gzip.len() - 8], &gzip[gzip.len() - 8..][..4]);
        let (method, data) = if index % 2 == 0 { (8, deflated) } else { (0, &plain[..]) };
        let sizes = [data.len() as u32, plain.len() as u32, name.len() as u32].map(u32::to_le_bytes).concat();
        let fields = [&[20, 0, 0, 0, method, 0, 0, 0, 0, 0], checksum, &sizes].concat();
        let offset = (bytes.len() as u32).to_le_bytes();
        directory.extend([b"PK\x01\x02\x14\0", &fields[..], &[0; 10], &offset, name.as_bytes()].concat());
        bytes.extend([b"PK\x03\x04", &fields[..], name.as_bytes(), data].concat());
    }
    let counts = [entries.len() as u16; 2].map(u16::to_le_bytes).concat();
    let place = [directory.len() as u32, bytes.len() as u32].map(u32::to_le_bytes).concat();
    [&bytes[..], &directory, b"PK\x05\x06\0\0\0\0", &counts, &place, &[0, 0]].concat()
}
