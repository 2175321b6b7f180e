//! Workbooks. An input is the XML of the parts with a NUL between them, which is packed with the right checksums.

use crate::support::Database;

const PARTS: [(&str, &str); 5] = [
    (
        "xl/_rels/workbook.xml.rels",
        r#"<Relationships><Relationship Id="a" Type="/worksheet" Target="s.xml"/>
        <Relationship Id="b" Type="/styles" Target="/xl/f.xml"/>
        <Relationship Id="c" Type="/sharedStrings" Target="t.xml"/></Relationships>"#,
    ),
    ("xl/workbook.xml", r#"<workbook><workbookPr date1904="0"/><sheet name="R&amp;D" r:id="a"/></workbook>"#),
    (
        "xl/f.xml",
        r#"<styleSheet><numFmts><numFmt numFmtId="164" formatCode="[$-409]d\.m&quot;x&quot; h:mm;@"/></numFmts>
        <cellXfs><xf numFmtId="0"/><xf numFmtId="164"/><xf numFmtId="21"/><xf numFmtId="46"/></cellXfs></styleSheet>"#,
    ),
    (
        "xl/t.xml",
        "<sst><si><t>name</t></si><si><r><t>a_x000A_&#233;</t></r><rPh><t>b</t></rPh></si><!-- c -->\
        <si><t><![CDATA[Total]]></t></si></sst>",
    ),
    (
        "xl/s.xml",
        r#"<?xml version="1.0"?><x:worksheet><sheetData><row r="2"><c r="B2" t="s"><v>0</v></c></row>
        <row><c r="B3" t="s"><v>0</v></c><c t="inlineStr"><is><t>n</t></is></c><c t="str"><f>A1</f><v>t</v></c></row>
        <row r="5"><c r="B5" t="s"><v>1</v></c><c><v>1.5E1</v></c><c s="1"><v>45000.25</v></c><c t="b"><v>1</v></c></row>
        <row><c r="B6" s="2"><v>0.5</v></c><c t="e"><v>#N/A</v></c><c t="d"><v>2024-01-31T00:00:00</v></c><c/></row>
        <row><c r="B7" t="s"><v>2</v></c><c><v>15</v></c><c s="3"><v>1.5</v></c></row>
        </sheetData><mergeCells><mergeCell ref="B2:E2"/></mergeCells></x:worksheet>"#,
    ),
];

pub fn seeds() -> Vec<Vec<u8>> {
    let seed = PARTS.map(|(_, xml)| xml).join("\0").into_bytes();
    Database::standard(1).load("t", "", archive(&seed), &[]).expect("the seed is a workbook");
    vec![seed]
}

fn archive(parts: &[u8]) -> Vec<u8> {
    let (mut archive, mut directory) = (Vec::new(), Vec::new());
    let word = |number: usize| (number as u32).to_le_bytes();
    for ((name, _), xml) in PARTS.iter().zip(parts.split(|&byte| byte == 0)) {
        let checksum = crc32fast::hash(xml).to_le_bytes();
        let fields = [&[0; 10][..], &checksum, &word(xml.len()), &word(xml.len()), &word(name.len())].concat();
        directory.extend([b"PK\x01\x02\0\0", &fields[..], &[0; 10], &word(archive.len()), name.as_bytes()].concat());
        archive.extend([b"PK\x03\x04", &fields[..], name.as_bytes(), xml].concat());
    }
    let counts = [PARTS.len() as u8, 0, PARTS.len() as u8, 0];
    let end = [&b"PK\x05\x06\0\0\0\0"[..], &counts, &word(directory.len()), &word(archive.len()), &[0; 2]].concat();
    [archive, directory, end].concat()
}

pub fn check(bytes: &[u8]) {
    let database = Database::standard(1);
    super::assert_no_bug(database.load("t", "", archive(bytes), &[]).and_then(|_| database.run("SELECT * FROM t")));
}
