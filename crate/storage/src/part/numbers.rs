//! Gathering a column of numbers. Until its part is built, each piece waits in as few bytes as its spread needs.

use headrace_columns::slices::Effort;
use headrace_columns::{Buffer, NumberColumn, NumberKind, Primitive, with_bits};

struct Piece {
    /// Present if `values` are signed distances from it, in a narrower kind.
    base: Option<i64>,
    values: NumberColumn,
}

pub(super) struct Numbers {
    kind: NumberKind,
    pieces: Vec<Piece>,
}

/// `None` if they would take no less room.
fn narrowed<T: Copy + Into<i64>>(values: &[T]) -> Option<Piece> {
    fn collect<N: Primitive>(distances: impl Iterator<Item = N>) -> NumberColumn {
        distances.collect::<Buffer<N>>().into()
    }
    let base: i64 = (*values.first()?).into();
    let distances = values.iter().map(|&value| value.into().wrapping_sub(base));
    let values = match distances.clone().fold(0, |bits, distance| bits | (distance ^ distance >> 63)) {
        ..0x80 => collect(distances.map(|distance| distance as i8)),
        0x80..0x8000 => collect(distances.map(|distance| distance as i16)),
        0x8000..0x8000_0000 if size_of::<T>() == 8 => collect(distances.map(|distance| distance as i32)),
        _ => return None,
    };
    Some(Piece { base: Some(base), values })
}

impl Piece {
    fn widen_into<T: Primitive>(&self, all: &mut Vec<T>, from: impl Fn(i64) -> T) {
        let Some(base) = self.base else { return all.extend_from_slice(self.values.bits()) };
        let wide = |distance: i64| from(base.wrapping_add(distance));
        match self.values.kind() {
            NumberKind::I8 => all.extend(self.values.values::<i8>().iter().map(|&distance| wide(distance.into()))),
            NumberKind::I16 => all.extend(self.values.values::<i16>().iter().map(|&distance| wide(distance.into()))),
            _ => all.extend(self.values.values::<i32>().iter().map(|&distance| wide(distance.into()))),
        }
    }
}

impl Numbers {
    pub fn new(kind: NumberKind) -> Numbers {
        Numbers { kind, pieces: Vec::new() }
    }

    pub fn append(&mut self, numbers: &NumberColumn) {
        let narrow = match self.kind.width() {
            4 => narrowed(numbers.bits::<i32>()),
            8 => narrowed(numbers.bits::<i64>()),
            _ => None,
        };
        self.pieces.push(narrow.unwrap_or_else(|| Piece { base: None, values: numbers.clone() }));
    }

    pub async fn finish(self, effort: &mut Effort) -> NumberColumn {
        let kind = self.kind;
        let joined = match kind.width() {
            4 => self.joined(|piece, all| piece.widen_into(all, |value| value as u32), effort).await,
            8 => self.joined(|piece, all| piece.widen_into(all, |value| value as u64), effort).await,
            _ => with_bits!(kind, T => {
                let pieces: Vec<&[T]> = self.pieces.iter().map(|piece| piece.values.bits()).collect();
                Buffer::from(pieces.concat()).into()
            }),
        };
        joined.reinterpret(kind)
    }

    async fn joined<T: Primitive>(self, append: fn(&Piece, &mut Vec<T>), effort: &mut Effort) -> NumberColumn {
        let mut all = Vec::with_capacity(self.pieces.iter().map(|piece| piece.values.len()).sum());
        for piece in self.pieces {
            append(&piece, &mut all);
            effort.spend(piece.values.len() / 8).await;
        }
        Buffer::from(all).into()
    }
}
