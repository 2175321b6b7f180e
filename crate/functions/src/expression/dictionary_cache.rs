//! Running a function once per dictionary entry, or per combination of the entries of several dictionaries, for all
//! the streams of a query. Only entries that rows use are computed, since another could make the function fail, unless
//! the kernel asks to be given them all.

use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use headrace_columns::keys::{StringTable, hash_bytes};
use headrace_columns::{
    Column, ColumnBuilder, Dictionary, DictionaryColumn, NumberKind, Result, StringColumn, map_unrolled, selected_rows,
};

/// String results stay dictionary-coded while copying all of them after a change costs about as much as one block.
const MAX_CODED_BYTES: usize = 256 << 10;
/// Streams that read one table are never many parts apart.
const MAX_DICTIONARIES: usize = 4;
/// Threads share the work on a whole dictionary in pages of this many entries.
const PAGE_ENTRIES: usize = 2048;
/// All entries are computed once rows have come to one for this many of them.
const READ_AHEAD_SHARE: usize = 16;

const MAX_COMBINATIONS: u64 = 1 << 18;

const MISSING: u32 = u32::MAX;

type Function<'a> = &'a dyn Fn(Vec<Column>) -> Result<Column>;

/// Clones share their results.
#[derive(Clone, Default)]
pub(super) struct DictionaryCache(Arc<Mutex<Vec<Arc<Computed>>>>);

struct Computed {
    dictionary_ids: Vec<u64>,
    /// By code: where its result is, or the result itself if it is a byte.
    positions: Vec<AtomicU32>,
    results: Mutex<Results>,
    /// Set if the results are bytes, as those of a condition are. They need no lock and no second lookup.
    byte_kind: OnceLock<NumberKind>,
    rows_seen: AtomicUsize,
    next_page: AtomicUsize,
}

#[derive(Default)]
enum Results {
    #[default]
    None,
    Strings {
        distinct: StringTable,
        dictionary: Option<Arc<Dictionary>>,
    },
    Other(ColumnBuilder),
}

/// A panic under the lock has failed the query already.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl DictionaryCache {
    /// `None` where a cache would not pay.
    #[inline(never)]
    pub fn map(&self, args: &[&DictionaryColumn], reads_ahead: bool, function: Function<'_>) -> Result<Option<Column>> {
        let Some(computed) = self.computed_for(args) else { return Ok(None) };
        let entries = computed.positions.len();
        let rows = args[0].codes.len();
        let rows_seen = computed.rows_seen.fetch_add(rows, Ordering::Relaxed).saturating_add(rows);
        if let [only] = args
            && reads_ahead
            && rows_seen >= entries / READ_AHEAD_SHARE
        {
            computed.add_pages(only.dictionary.values(), function)?;
        }
        let codes = args[1..].iter().fold(args[0].codes.clone(), |codes, arg| {
            let size = arg.dictionary.values().len() as u32;
            codes.iter().zip(&*arg.codes).map(|(earlier, code)| earlier * size + code).collect()
        });
        let known = &computed.positions[..];
        let position_of = |code: u32| known[code as usize].load(Ordering::Acquire);
        let mut positions = map_unrolled(&codes, position_of);
        if positions.iter().fold(0, |most, &position| position.max(most)) == MISSING {
            let missing = selected_rows(&positions.iter().map(|&at| u8::from(at == MISSING)).collect::<Vec<u8>>());
            let firsts = first_of_each_code(&missing, &codes, entries);
            let pick = |codes: &[u32]| firsts.iter().map(|&row| codes[row as usize]).collect::<Vec<u32>>();
            let values = args.iter().map(|arg| arg.dictionary.values().take(&pick(&arg.codes)).into()).collect();
            computed.store(&pick(&codes), &function(values)?.flat());
            missing.iter().for_each(|&row| positions[row as usize] = position_of(codes[row as usize]));
        }
        Ok(Some(computed.fetch(positions)))
    }

    /// A few rows do not pay for a table the size of a large dictionary.
    fn computed_for(&self, args: &[&DictionaryColumn]) -> Option<Arc<Computed>> {
        let dictionary_ids: Vec<u64> = args.iter().map(|arg| arg.dictionary.id()).collect();
        let mut known = lock(&self.0);
        if let Some(found) = known.iter().find(|computed| computed.dictionary_ids == dictionary_ids) {
            return Some(found.clone());
        }
        let entries = args.iter().map(|arg| arg.dictionary.values().len() as u64).fold(1, u64::saturating_mul);
        if (args[0].codes.len() as u64) < entries / 1024 || (args.len() > 1 && entries > MAX_COMBINATIONS) {
            return None;
        }
        let positions = (0..entries).map(|_| AtomicU32::new(MISSING)).collect();
        known.truncate(MAX_DICTIONARIES - 1);
        known.insert(
            0,
            Arc::new(Computed {
                dictionary_ids,
                positions,
                results: Default::default(),
                byte_kind: Default::default(),
                rows_seen: Default::default(),
                next_page: Default::default(),
            }),
        );
        Some(known[0].clone())
    }
}

fn first_of_each_code(rows: &[u32], codes: &[u32], entries: usize) -> Vec<u32> {
    let mut firsts = vec![0; rows.len()];
    let mut seen = vec![0u8; entries.div_ceil(8)];
    let mut count = 0;
    for &row in rows {
        let code = codes[row as usize] as usize;
        let byte = &mut seen[code / 8];
        let bit = 1 << (code % 8);
        firsts[count] = row;
        count += usize::from(std::mem::replace(byte, *byte | bit) & bit == 0);
    }
    firsts.truncate(count);
    firsts
}

impl Computed {
    #[inline(never)]
    fn add_pages(&self, entries: &StringColumn, function: Function<'_>) -> Result<()> {
        let claim = |page: usize| (page * PAGE_ENTRIES < entries.len()).then_some(page + 1);
        while let Ok(page) = self.next_page.fetch_update(Ordering::Relaxed, Ordering::Relaxed, claim) {
            let (start, end) = (page * PAGE_ENTRIES, entries.len().min((page + 1) * PAGE_ENTRIES));
            let codes: Vec<u32> = (start as u32..end as u32).collect();
            self.store(&codes, &function(vec![entries.slice(start, end - start).into()])?.flat());
        }
        Ok(())
    }

    fn fetch(&self, positions: Vec<u32>) -> Column {
        let Some(&kind) = self.byte_kind.get() else { return lock(&self.results).fetch(positions) };
        let bytes: Column = positions.iter().map(|&byte| byte as u8).collect();
        Column::Number(bytes.as_numbers().reinterpret(kind))
    }

    /// Positions are set last, so whoever has read one finds its result there.
    fn store(&self, codes: &[u32], computed: &Column) {
        let set = |(&code, at): (&u32, u32)| self.positions[code as usize].store(at, Ordering::Release);
        if let Column::Number(numbers) = computed
            && numbers.kind().width() == 1
        {
            self.byte_kind.get_or_init(|| numbers.kind());
            return codes.iter().zip(numbers.bytes().iter().map(|&byte| byte.into())).for_each(set);
        }
        let mut results = lock(&self.results);
        if matches!(*results, Results::None) {
            *results = match computed {
                Column::String(_) => Results::Strings { distinct: StringTable::default(), dictionary: None },
                other => Results::Other(ColumnBuilder::like(other)),
            };
        }
        let positions: Vec<u32> = match &mut *results {
            Results::None => unreachable!("it was replaced above"),
            Results::Strings { distinct, .. } => {
                computed.as_strings().iter().map(|string| distinct.insert(string, hash_bytes(string))).collect()
            }
            Results::Other(values) => {
                values.append(computed);
                ((values.len() - codes.len()) as u32..values.len() as u32).collect()
            }
        };
        codes.iter().zip(positions).for_each(set);
    }
}

impl Results {
    fn fetch(&mut self, positions: Vec<u32>) -> Column {
        match self {
            Results::None => unreachable!("a block has at least one row"),
            Results::Other(values) => values.take(&positions),
            Results::Strings { distinct, dictionary } => {
                let strings = distinct.strings();
                dictionary.take_if(|made| made.values().len() < strings.len());
                if dictionary.is_none() && strings.bytes.len() + 4 * strings.len() > MAX_CODED_BYTES {
                    return positions.iter().map(|&at| strings.get(at as usize)).collect::<StringColumn>().into();
                }
                let dictionary = dictionary.get_or_insert_with(|| Dictionary::new(strings.clone().finish())).clone();
                Column::Dictionary(DictionaryColumn { codes: positions.into(), dictionary })
            }
        }
    }
}
