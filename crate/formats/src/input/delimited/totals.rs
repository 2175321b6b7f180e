//! Recognizing a last row that holds the sums of the columns.
//!
//! Rows such as 1, 2, 3 add up by chance, so a row is left out only if it also says what it is, or is set apart, or
//! its sums are too unlikely to be chance.

use headrace_columns::text::parse_f64;

use super::layout::{Layout, shown};
use super::splitter::Cell;
use crate::input::spelling::Spelling;
use crate::input::units::{currency_in, without_currency};
use crate::input::{Note, NoteKind};

const LABELS: &str = "total totals sum sums overall gesamt gesamtsumme summe insgesamt totaal totale totales totaux totalt \
    somme suma summa soma razem celkem toplam yhteensä итого всего σ 合计 合計 总计 總計 総計 합계";

/// The number of words in the text, if they are few and one of them means a total.
pub(in crate::input) fn totals_label_words(text: &str) -> Option<usize> {
    let text = text.to_lowercase();
    let words: Vec<&str> = text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).collect();
    let is_label = words.len() <= 4 && words.iter().any(|word| LABELS.split(' ').any(|label| label == *word));
    is_label.then_some(words.len())
}

/// A field's number under the American and the European spelling, NaN where it has none, and its digits of fraction.
fn numbers_in(text: &[u8]) -> [(f64, i32); 2] {
    let text = text.trim_ascii();
    let amount = currency_in(text).and_then(|sign| without_currency(text, sign));
    let text = amount.as_deref().unwrap_or(text);
    let mut plain = Vec::new();
    [Spelling::American, Spelling::European].map(|spelling| {
        let plain = spelling.number(text, &mut plain).unwrap_or_default();
        let decimals = plain.iter().skip_while(|&&byte| byte != b'.').skip(1).count();
        (parse_f64(plain).filter(|number| number.is_finite()).unwrap_or(f64::NAN), decimals.min(20) as i32)
    })
}

/// What the rows above the last one have in a column, under one spelling.
#[derive(Clone, Copy, Default)]
struct Sum {
    total: f64,
    magnitude: f64,
    /// How many numbers are not 0.
    terms: u64,
    last: f64,
}

impl Sum {
    fn is(&self, (number, decimals): (f64, i32)) -> bool {
        // The numbers may be shown with fewer digits than they were added with.
        let rounding = if decimals > 1 { 1.01 * 0.1f64.powi(decimals) } else { 0.0 };
        (self.total - number).abs() <= rounding + self.magnitude * 1e-12
    }

    /// Whether the column is two numbers such as 1 and 2, whose sum is also the next term of their arithmetic series.
    fn is_start_of_series(&self) -> bool {
        self.terms == 2 && (self.total - 1.5 * self.last).abs() <= self.magnitude * 1e-12
    }
}

#[derive(Clone, Default)]
struct ColumnAbove {
    sums: [Sum; 2],
    has_blanks: bool,
    has_texts: bool,
}

/// The last row of a file, and the sums of the rows above it that have been added.
pub(super) struct LastRow<'a> {
    layout: &'a Layout,
    cells: Vec<Cell<'a>>,
    /// The lines below it, which go where it goes.
    footnotes: &'a [u8],
    /// For each field that is a number other than 0.
    numbers: Vec<Option<[(f64, i32); 2]>>,
    above: Vec<ColumnAbove>,
}

impl<'a> LastRow<'a> {
    /// `None` if it has no number.
    pub fn new(layout: &'a Layout, text: &'a [u8]) -> Option<LastRow<'a>> {
        let mut splitter = layout.splitter(text);
        let cells = splitter.row().ok()?;
        splitter.skip_empty_rows();
        let number =
            |cell: &Cell<'_>| Some(numbers_in(cell.text)).filter(|both| both.iter().any(|one| one.0.abs() > 0.0));
        let numbers: Vec<_> = cells.iter().map(number).collect();
        let above = vec![ColumnAbove::default(); cells.len()];
        numbers.iter().any(Option::is_some).then_some(LastRow {
            layout,
            cells,
            footnotes: splitter.rest,
            numbers,
            above,
        })
    }

    /// For the first text of the row.
    fn label_words(&self) -> Option<usize> {
        let mut texts = self.cells.iter().filter(|cell| !self.layout.is_missing(cell)).map(Cell::string);
        totals_label_words(&texts.find(|text| text.contains(char::is_alphabetic))?)
    }

    pub fn has_label(&self) -> bool {
        self.label_words().is_some()
    }

    pub fn add_rows(&mut self, text: &[u8], most: usize) {
        let mut splitter = self.layout.splitter(text);
        for _ in 0..most {
            splitter.skip_empty_rows();
            match splitter.row() {
                Ok(row) if row.is_empty() => return,
                Ok(row) => self.add_row(&row),
                Err(_) => splitter.skip_line(),
            }
        }
    }

    fn add_row(&mut self, row: &[Cell<'_>]) {
        for (cell, column) in row.iter().zip(&mut self.above) {
            if self.layout.is_missing(cell) {
                column.has_blanks = true;
                continue;
            }
            let numbers =
                if cell.text.iter().any(u8::is_ascii_digit) { numbers_in(cell.text) } else { [(f64::NAN, 0); 2] };
            column.has_texts |= numbers.iter().all(|number| number.0.is_nan());
            for (sum, (number, _)) in column.sums.iter_mut().zip(numbers).filter(|(_, number)| number.0.abs() > 0.0) {
                *sum = Sum {
                    total: sum.total + number,
                    magnitude: sum.magnitude + number.abs(),
                    terms: sum.terms + 1,
                    last: number,
                };
            }
        }
    }

    pub fn forget_rows(&mut self) {
        self.above.fill(ColumnAbove::default());
    }

    /// A cheap test after only some rows have been added: a total of non-negative numbers is at least their partial
    /// sum. `None` if every column has negative numbers.
    pub fn may_be_sums(&self) -> Option<bool> {
        let is_large_enough = |(numbers, column): (&Option<[(f64, i32); 2]>, &ColumnAbove)| {
            let spellings =
                (*numbers)?.into_iter().zip(column.sums).filter(|(_, sum)| sum.terms > 0 && sum.total == sum.magnitude);
            spellings.map(|(number, sum)| number.0 >= sum.total || sum.is(number)).max()
        };
        self.numbers.iter().zip(&self.above).filter_map(is_large_enough).min()
    }

    /// Once all rows are added: whether it is a row of totals, or may be one.
    pub fn verdict(&self, line: u64, follows_gap: bool) -> Option<Note> {
        let mut sums = Vec::new();
        let mut others = 0;
        let mut is_set_apart = false;
        for ((cell, numbers), column) in self.cells.iter().zip(&self.numbers).zip(&self.above) {
            let Some(numbers) = numbers else {
                is_set_apart |= match self.layout.is_missing(cell) {
                    true => !column.has_blanks && !self.layout.is_exported,
                    false => !column.has_texts && !cell.text.iter().any(u8::is_ascii_digit),
                };
                continue;
            };
            match column.sums.iter().zip(numbers).find(|(sum, number)| sum.is(**number)) {
                Some((sum, _)) => sums.push((sum, cell.text.iter().filter(|byte| matches!(byte, b'1'..=b'9')).count())),
                None => others += 1,
            }
        }
        let is_sum_of = |terms: u64| others == 0 && sums.iter().any(|(sum, _)| sum.terms >= terms);
        let is_series = sums.iter().all(|(sum, _)| sum.terms < 2 || sum.is_start_of_series());
        let telling_digits: usize = sums.iter().filter(|(sum, _)| sum.terms >= 3).map(|(_, digits)| digits).sum();
        let is_labelled =
            self.label_words().is_some_and(|words| sums.iter().any(|(sum, _)| words == 1 || sum.terms >= 2));
        let has_no_key = self.numbers.iter().any(Option::is_none);
        let is_totals = is_labelled
            || is_sum_of(2) && (follows_gap && has_no_key || is_set_apart && !is_series)
            || is_sum_of(3) && telling_digits >= 4 && !self.layout.is_exported;
        let row = shown(&self.cells);
        let (kind, message) = match is_totals {
            true if !self.footnotes.is_empty() => {
                let below: String = String::from_utf8_lossy(self.footnotes.trim_ascii()).chars().take(200).collect();
                (NoteKind::Totals, format!("A line of totals was left out: {row}. So was the text below it: {below}"))
            }
            true => (NoteKind::Totals, format!("A line of totals was left out: {row}")),
            false if self.has_label() || is_sum_of(3) => {
                (NoteKind::PossibleTotals, format!("The last line may hold totals, and was kept as a row: {row}"))
            }
            false => return None,
        };
        Some(Note { kind, line, column: None, message })
    }
}
