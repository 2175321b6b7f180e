//! Functions that measure and reshape strings.

use crate::Registry;

pub(super) fn register(registry: &mut Registry) {
    registry.family("Strings");
    registry
        .scalar("lengthUTF8", |text: &[u8]| text.iter().filter(|&&byte| byte & 0xc0 != 0x80).count() as u64)
        .alias("CHAR_LENGTH")
        .any_case()
        .alias("CHARACTER_LENGTH")
        .any_case()
        .doc("Length in Unicode code points.", "lengthUTF8('né')");
}
