//! Funnels, retention and patterns in a group's events.

use std::cmp::Ordering;
use std::ops::Range;

use headrace_columns::{Column, DataType, Result, Value, bail, error};

use super::adapter::skip_nulls;
use super::collected::from_rows;
use super::counts::count_true;
use super::sorting::sorted_rows;
use super::states::combine;
use super::{AggregateCall, BoundAggregate};
use crate::Registry;
use crate::framework::rowwise::name_in;
use crate::numeric::to_vec;

const MAX_CONDITIONS: usize = 32;

pub(super) fn register(registry: &mut Registry) {
    registry.family("Aggregates: events");
    registry.aggregate("retention", 2..=MAX_CONDITIONS, retention).doc(
        "Whether the first condition was met, and each other one along with it.",
        "SELECT retention(number = 0, number = 1, number = 9) FROM numbers(3)",
    );
    registry
        .aggregate("windowFunnel", 2..=MAX_CONDITIONS + 1, |call| funnel(call).map(skip_nulls))
        .handles_nulls()
        .doc(
            "How many steps of a chain of conditions were met within a window of time.",
            "SELECT windowFunnel(5)(number, number = 1, number = 3) FROM numbers(9)",
        );
    for (example, summary) in [
        ("sequenceMatch('(?1).*(?2)')(toUInt32(5), 1, 0)", "Whether the events fit a pattern of conditions."),
        ("sequenceCount('(?1).*(?2)')(toUInt32(5), 1, 0)", "How often the pattern occurs without overlap."),
        ("sequenceMatchEvents('(?1).*(?2)')(toUInt32(5), 1, 0)", "The times of the events of the longest match."),
    ] {
        registry.aggregate(name_in(example), 3..=MAX_CONDITIONS + 1, sequence).doc(summary, example);
    }
}

fn require_conditions(call: &AggregateCall<'_>, first: usize) -> Result<()> {
    let is_condition = |data_type: &DataType| matches!(data_type, DataType::UInt8 | DataType::Bool | DataType::Nothing);
    (first..call.args.len()).try_for_each(|position| call.require(position, is_condition, "a condition").map(drop))
}

fn retention(call: &mut AggregateCall<'_>) -> Result<BoundAggregate> {
    require_conditions(call, 0)?;
    let counts = (0..call.args.len()).map(|position| (count_true(), position..position + 1)).collect();
    let function = combine(counts, |counts| {
        let was_met = |counts: &Column, group: usize| counts.as_slice::<u64>()[group] > 0;
        let flags = (0..counts[0].len()).flat_map(|group| {
            counts.iter().map(move |count| u8::from(was_met(&counts[0], group) && was_met(count, group)))
        });
        let offsets: Vec<u32> = (0..=counts[0].len()).map(|group| (group * counts.len()) as u32).collect();
        Ok(Column::array(offsets, flags.collect()))
    });
    call.finish(DataType::array(DataType::UInt8), function)
}

#[derive(Clone, Copy)]
struct Event {
    time: u64,
    /// A bit for each condition.
    met: u32,
}

/// Gives the ticks in a unit of the durations: those of a DateTime64 are in seconds, like those of a DateTime.
fn require_events(call: &AggregateCall<'_>) -> Result<u64> {
    let is_time = |data_type: &DataType| data_type.is_unsigned() || data_type.is_temporal();
    let time = call.require(0, is_time, "an unsigned integer, a date or a time")?;
    require_conditions(call, 1)?;
    Ok(if let DataType::DateTime64(scale, _) = time { 10u64.pow(scale.into()) } else { 1 })
}

/// Flipping the sign bit keeps the order and the differences of signed times.
fn sign_bit(times: &Column) -> u64 {
    u64::from(!times.as_numbers().kind().is_unsigned()) << 63
}

/// In the order of time.
fn events(args: &[Column], rows: Range<usize>) -> Vec<Event> {
    let times = args[0].slice(rows.start, rows.len());
    let order = sorted_rows(&times);
    let sign = sign_bit(&times);
    let times: Vec<u64> = to_vec::<u64>(&times).into_iter().map(|time| time ^ sign).collect();
    let met = |row| {
        args[1..]
            .iter()
            .rfold(0, |met, condition| met << 1 | u32::from(condition.as_slice::<u8>()[rows.start + row] != 0))
    };
    order.into_iter().map(|row| Event { time: times[row as usize], met: met(row as usize) }).collect()
}

#[derive(Clone, Copy, Default)]
struct Funnel {
    window: u64,
    steps: usize,
    deduplicates: bool,
    is_ordered: bool,
    must_increase: bool,
}

fn funnel(call: &mut AggregateCall<'_>) -> Result<BoundAggregate> {
    let ticks = require_events(call)?;
    let parameters = call.parameter_values(1, usize::MAX)?;
    let window = parameters[0].as_u64().ok_or_else(|| error!(BAD_ARGUMENTS, "The window must be a whole number"))?;
    let mut funnel = Funnel { window: window.saturating_mul(ticks), steps: call.args.len() - 1, ..Default::default() };
    for mode in parameters[1..].iter().map(|mode| mode.as_str().unwrap_or_default()) {
        match mode {
            "strict_deduplication" => funnel.deduplicates = true,
            "strict_order" => funnel.is_ordered = true,
            "strict_increase" => funnel.must_increase = true,
            "strict_once" | "allow_reentry" => bail!(NOT_IMPLEMENTED, "The funnel mode '{mode}' is not implemented"),
            _ => bail!(BAD_ARGUMENTS, "windowFunnel has no mode '{mode}'"),
        }
    }
    from_rows(call, DataType::UInt8, move |args, rows, out| out.number(funnel.depth(&events(args, rows)) as u8))
}

impl Funnel {
    fn depth(self, events: &[Event]) -> usize {
        // For each step reached: when its chain began, and when the step was taken.
        let mut reached: Vec<(u64, u64)> = Vec::new();
        for same_time in events.chunk_by(|a, b| a.time == b.time) {
            let time = same_time[0].time;
            if self.is_ordered && !reached.is_empty() && same_time.iter().any(|event| event.met == 0) {
                break;
            }
            let steps = (0..self.steps)
                .flat_map(|step| same_time.iter().filter(move |event| event.met >> step & 1 != 0).map(move |_| step));
            for step in steps {
                let is_repeat = self.deduplicates && step > 0 && step < reached.len();
                if is_repeat || (self.is_ordered && !reached.is_empty() && step > reached.len()) {
                    return reached.len();
                }
                let in_time =
                    |chain: &&(u64, u64)| time - chain.0 <= self.window && (!self.must_increase || chain.1 < time);
                let start =
                    if step == 0 { Some(time) } else { reached.get(step - 1).filter(in_time).map(|chain| chain.0) };
                match (start, reached.get_mut(step)) {
                    (Some(start), Some(earlier)) => *earlier = (start, time),
                    (start, _) => reached.extend(start.map(|start| (start, time))),
                }
                if reached.len() == self.steps {
                    return self.steps;
                }
            }
        }
        reached.len()
    }
}

#[derive(Clone, Copy)]
enum PatternItem {
    /// An event that meets any of these conditions.
    Event(u32),
    AnyEvents,
    /// The time since the last matched event compares with a duration in one of two ways.
    Elapsed([Ordering; 2], u64),
}

fn parse_pattern(mut text: &str, conditions: usize) -> Result<Vec<PatternItem>> {
    use Ordering::*;
    let mut steps = vec![PatternItem::AnyEvents];
    while !text.is_empty() {
        let malformed = || error!(SYNTAX_ERROR, "Cannot read the pattern of events at '{text}'");
        let (step, rest) = match (text.strip_prefix(".*"), text.strip_prefix('.'), text.strip_prefix("(?")) {
            (Some(rest), ..) => (PatternItem::AnyEvents, rest),
            (_, Some(rest), _) => (PatternItem::Event(u32::MAX), rest),
            (.., inside) => {
                let (inside, rest) = inside.and_then(|inside| inside.split_once(')')).ok_or_else(malformed)?;
                let (operator, number) =
                    inside.split_at(inside.find(|letter: char| letter.is_ascii_digit()).ok_or_else(malformed)?);
                let number: u64 = number.parse().map_err(|_| malformed())?;
                let step = match operator {
                    "" if (1..=conditions as u64).contains(&number) => PatternItem::Event(1 << (number - 1)),
                    "" => bail!(BAD_ARGUMENTS, "The pattern names condition {number}, which is not there"),
                    _ if matches!(steps.last(), Some(PatternItem::Elapsed(..))) => {
                        bail!(BAD_ARGUMENTS, "A time must follow an event")
                    }
                    "t<=" => PatternItem::Elapsed([Less, Equal], number),
                    "t<" => PatternItem::Elapsed([Less; 2], number),
                    "t>=" => PatternItem::Elapsed([Greater, Equal], number),
                    "t>" => PatternItem::Elapsed([Greater; 2], number),
                    "t==" => PatternItem::Elapsed([Equal; 2], number),
                    _ => return Err(malformed()),
                };
                (step, rest)
            }
        };
        steps.push(step);
        text = rest;
    }
    Ok(steps)
}

/// How many events the first match uses up, if there is one, and the times of the events of the longest attempt.
fn find_match(steps: &[PatternItem], events: &[Event]) -> Result<(Option<usize>, Vec<u64>)> {
    const MAX_TRIES: usize = 1_000_000;
    // An attempt is at a step and an event, after a last matched event and with some number of matched times.
    let mut attempts = vec![(0, 0, 0, 0)];
    let mut times = Vec::new();
    let mut longest = Vec::new();
    let mut tries = 0;
    let is_timed = steps.iter().any(|step| matches!(step, PatternItem::Elapsed(..)));
    let mut visited = vec![false; if is_timed { 0 } else { (steps.len() + 1) * (events.len() + 1) }];
    while let Some((step, at, last, matched)) = attempts.pop() {
        tries += usize::from(is_timed);
        if tries > MAX_TRIES + 4 * events.len() {
            bail!(TOO_SLOW, "The pattern of events needs more than {MAX_TRIES} tries");
        }
        if visited.get_mut(at * (steps.len() + 1) + step).is_some_and(|seen| std::mem::replace(seen, true)) {
            continue;
        }
        times.truncate(matched);
        let event = match events.get(at) {
            Some(event) if step < steps.len() => event,
            _ => {
                let needs_nothing = |step: &PatternItem| {
                    matches!(
                        step,
                        PatternItem::AnyEvents
                            | PatternItem::Elapsed([Ordering::Less, _], _)
                            | PatternItem::Elapsed([Ordering::Greater, Ordering::Equal], 0)
                    )
                };
                if steps[step..].iter().all(needs_nothing) {
                    return Ok((Some(at), times));
                }
                continue;
            }
        };
        match steps[step] {
            PatternItem::Event(wanted) if event.met & wanted != 0 => {
                times.extend((wanted != u32::MAX).then_some(event.time));
                if times.len() > longest.len() {
                    longest.clone_from(&times);
                }
                attempts.push((step + 1, at + 1, at, times.len()));
            }
            PatternItem::Event(_) => {}
            PatternItem::AnyEvents => attempts.extend([(step, at + 1, last, matched), (step + 1, at, at, matched)]),
            PatternItem::Elapsed(allowed, duration) => match (event.time - events[last].time).cmp(&duration) {
                order if allowed.contains(&order) => {
                    attempts.extend([(step, at + 1, last, matched), (step + 1, at, at, matched)])
                }
                Ordering::Greater => {}
                _ => attempts.push((step, at + 1, last, matched)),
            },
        }
    }
    Ok((None, longest))
}

fn sequence(call: &mut AggregateCall<'_>) -> Result<BoundAggregate> {
    let ticks = require_events(call)?;
    let pattern = call.parameter_values(1, 1)?.remove(0);
    let pattern = pattern.as_str().ok_or_else(|| error!(BAD_ARGUMENTS, "The pattern of events must be a string"))?;
    let mut steps = parse_pattern(pattern, call.args.len() - 1)?;
    for step in &mut steps {
        if let PatternItem::Elapsed(_, duration) = step {
            *duration = duration.saturating_mul(ticks);
        }
    }
    let result = match call.name {
        "sequenceMatch" => DataType::UInt8,
        "sequenceCount" => DataType::UInt64,
        _ => DataType::array(call.type_of(0)),
    };
    from_rows(call, result.clone(), move |args, rows, out| {
        let events: Vec<Event> = events(args, rows).into_iter().filter(|event| event.met != 0).collect();
        match result {
            DataType::UInt8 => out.flag(find_match(&steps, &events)?.0.is_some()),
            DataType::UInt64 => {
                let mut rest = &events[..];
                let mut count = 0;
                while !rest.is_empty()
                    && let Some(used) = find_match(&steps, rest)?.0
                {
                    (rest, count) = (&rest[used.max(1)..], count + 1);
                }
                out.count(count)
            }
            _ => {
                let sign = sign_bit(&args[0]);
                let value = |time: u64| if sign == 0 { Value::UInt(time) } else { Value::Int((time ^ sign) as i64) };
                find_match(&steps, &events)?.1.into_iter().for_each(|time| out.inner().push_value(&value(time)));
                Ok(())
            }
        }
    })
}
