//! Currency signs and units of measure beside numbers.

/// A longer sign comes before one that it holds.
const CURRENCIES: [&str; 16] = ["US$", "R$", "$", "€", "£", "¥", "₹", "₩", "₽", "₺", "₪", "₫", "฿", "₴", "zł", "Kč"];

const UNITS: &str = "% ‰ ° °c °f degc degf deg k kg g mg µg t lb lbs oz m km cm mm µm nm mi ft in ha l ml dl gal s ms µs ns \
    sec min h hr hrs d day days week weeks month months y yr year years hz khz mhz ghz w kw mw gw wh kwh mwh gwh j kj \
    cal kcal v mv kv a ma n kn nm pa hpa kpa mpa bar mbar psi mol mmol ppm ppb db rpm bpm mph kmh kph b kb mb gb tb px \
    pc pcs pieces unit units count each percent pct usd eur gbp jpy cny chf cad aud sek nok dkk inr";

/// The text before and after a currency sign that stands at one end of a number, inside any minus or brackets.
fn around<'a>(text: &'a str, sign: &str) -> Option<(&'a str, &'a str)> {
    let (before, after) = text.split_once(sign)?;
    let (before, after) = (before.trim(), after.trim());
    let is_number = |rest: &str| rest.contains(|c: char| c.is_ascii_digit());
    let leads = matches!(before, "" | "-" | "−" | "(") && is_number(after);
    let trails = matches!(after, "" | ")" | "-") && is_number(before);
    (leads || trails).then_some((before, after))
}

pub(super) fn currency_in(text: &[u8]) -> Option<&'static str> {
    if text.is_ascii() && !text.contains(&b'$') {
        return None;
    }
    let text = str::from_utf8(text).ok()?;
    CURRENCIES.into_iter().find(|sign| around(text, sign).is_some())
}

pub(super) fn without_currency(text: &[u8], sign: &str) -> Option<Vec<u8>> {
    let (before, after) = around(str::from_utf8(text).ok()?, sign)?;
    Some([before, after].concat().into_bytes())
}

/// Such as `kg`, `m/s²`, `EUR` or anything in brackets.
pub(super) fn is_unit(text: &str) -> bool {
    let is_known = |part: &str| {
        let part = part.trim().trim_end_matches(['2', '3', '²', '³', '^', '.']);
        CURRENCIES.contains(&part) || UNITS.split(' ').any(|unit| unit == part.to_lowercase())
    };
    let is_bracketed = matches!(text.as_bytes(), [b'[', .., b']'] | [b'(', .., b')'])
        && !text.bytes().all(|byte| byte.is_ascii_digit() || b"[]()-., ".contains(&byte));
    is_bracketed || !text.eq_ignore_ascii_case("n/a") && text.split(['/', '·', '*']).all(is_known)
}

/// Such as `12 kg` or `5%`.
pub(super) fn is_measure(text: &[u8]) -> bool {
    let length = text.iter().take_while(|byte| byte.is_ascii_digit() || b"-.,".contains(byte)).count();
    let has_digit = text[..length].iter().any(u8::is_ascii_digit);
    has_digit && str::from_utf8(&text[length..]).is_ok_and(|unit| !unit.is_empty() && is_unit(unit.trim()))
}
