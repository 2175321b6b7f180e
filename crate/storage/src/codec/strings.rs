//! Strings that have no dictionary: as they are, or each compressed by itself.

use std::ops::Range;

use headrace_columns::{Buffer, NumberKind, StringColumn};

use super::fsst::{Compressor, Symbols};
use super::{Node, NodeWriter, Picked, integers, tag};

pub(super) fn write(out: &mut NodeWriter, strings: &StringColumn, compressor: Option<&Compressor>) {
    let offsets = strings.offsets();
    let text = strings.text();
    if let Some(compressor) = compressor
        && let Some(codes) = compressor.compress(strings)
    {
        let lengths: Buffer<u32> = offsets.iter().zip(&offsets[1..]).map(|(start, end)| end - start).collect();
        return out.node(tag::FSST, NumberKind::U8, 0, strings.len(), &mut |out| {
            out.numbers(&Buffer::from(codes.offsets().to_vec()).into());
            out.plain_bytes(NumberKind::U8, codes.text());
            out.numbers(&lengths.clone().into());
            out.plain_bytes(NumberKind::U8, &compressor.symbols.to_bytes());
        });
    }
    out.node(tag::TEXT, NumberKind::U8, 0, strings.len(), &mut |out| {
        out.numbers(&offsets.iter().map(|offset| offset - offsets[0]).collect::<Buffer<u32>>().into());
        out.plain_bytes(NumberKind::U8, text);
    });
}

pub(super) fn read(node: Node<'_>, rows: Range<usize>, picked: Picked<'_>) -> StringColumn {
    let bytes = node.child().next();
    let offsets = integers::read::<u32>(node.child(), rows.start..rows.end + 1, None);
    let stored = StringColumn::new(offsets, bytes.body::<u8>());
    let stored = if let Some(picked) = picked { stored.take(picked) } else { stored };
    if node.tag() == tag::TEXT {
        return stored;
    }
    let lengths = integers::read::<u32>(bytes.next(), rows, picked);
    let mut end = 0;
    let mut offsets = Vec::with_capacity(lengths.len() + 1);
    offsets.push(0);
    offsets.extend(lengths.iter().map(|length| {
        end += length;
        end
    }));
    StringColumn::new(offsets, Symbols::decompress(&bytes.next().next().body(), stored.text(), end as usize))
}
