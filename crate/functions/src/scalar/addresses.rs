//! IP and MAC addresses. An IPv6 address may also be its sixteen bytes in a FixedString.

use headrace_columns::text::{parse_ipv4, parse_ipv6, write_ipv4, write_ipv6};
use headrace_columns::{Column, DataType, Result, Value, bail, error};

use crate::framework::Call;
use crate::framework::rowwise::{Out, Row, name_in};
use crate::{Expr, Registry};

const BYTES: DataType = DataType::FixedString(16);
/// The bits above an IPv4 address in its IPv6 form.
const MAPPED: u128 = 0xffff << 32;

pub(super) fn register(registry: &mut Registry) {
    use DataType::{IPv4, IPv6, String as Text, UInt8, UInt64};
    registry.family("IP addresses");
    registry
        .function("IPv4NumToString", 1..=1, |call| {
            with_ipv4(call)?.by_row(Text, |row, out| out.with(|bytes| write_ipv4(row.get(0), bytes)))
        })
        .alias("INET_NTOA")
        .any_case()
        .doc("A number in dotted form.", "IPv4NumToString(toUInt32(2130706433))");
    registry
        .function("IPv4NumToStringClassC", 1..=1, |call| {
            with_ipv4(call)?.by_row(Text, |row, out| {
                let [a, b, c, _] = row.get::<u32>(0).to_be_bytes();
                out.write(format!("{a}.{b}.{c}.xxx").as_bytes())
            })
        })
        .doc("The dotted form with xxx for the last byte.", "IPv4NumToStringClassC(toUInt32(2130706433))");
    registry
        .function("IPv6NumToString", 1..=1, |call| {
            with_ipv6(call)?.by_row(Text, |row, out| out.with(|bytes| write_ipv6(ipv6(row), bytes)))
        })
        .alias("INET6_NTOA")
        .any_case()
        .doc("Sixteen bytes as the text of an address.", "IPv6NumToString(IPv6StringToNum('::1'))");
    for (example, alias) in [
        ("IPv4StringToNum('127.0.0.1')", Some("INET_ATON")),
        ("IPv4StringToNumOrDefault('x')", None),
        ("IPv4StringToNumOrNull('x')", None),
        ("IPv6StringToNum('::1')", Some("INET6_ATON")),
        ("IPv6StringToNumOrDefault('x')", None),
        ("IPv6StringToNumOrNull('x')", None),
    ] {
        let definition = registry
            .function(name_in(example), 1..=1, parse)
            .doc("An address as a number, or as sixteen bytes.", example);
        alias.into_iter().fold(definition, |definition, alias| definition.alias(alias).any_case());
    }
    registry
        .function("IPv4ToIPv6", 1..=1, |call| match call.type_of(0) {
            IPv4 => with_ipv4(call)?.by_row(IPv6, |row, out| out.number(MAPPED | u128::from(row.get::<u32>(0)))),
            _ => with_ipv4(call)?
                .by_row(BYTES, |row, out| out.write(&(MAPPED | u128::from(row.get::<u32>(0))).to_be_bytes())),
        })
        .doc("The IPv4-mapped IPv6 address.", "IPv4ToIPv6(toIPv4('1.2.3.4'))");
    registry
        .function("cutIPv6", 3..=3, |call| {
            call.coerce("_ii")?;
            with_ipv6(call)?.by_row(Text, |row, out| {
                let bytes = row.int(if ipv6(row) >> 32 == 0xffff { 2 } else { 1 });
                if !(0..=16).contains(&bytes) {
                    bail!(ARGUMENT_OUT_OF_BOUND, "cutIPv6 can remove from 0 to 16 bytes");
                }
                out.with(|text| write_ipv6(ipv6(row) & !host_bits(128 - 8 * bytes as u32), text))
            })
        })
        .doc(
            "The text with the last bytes zeroed: a count for IPv6, and one for mapped IPv4.",
            "cutIPv6(toIPv6('1::ff'), 1, 0)",
        );
    registry
        .function("IPv4CIDRToRange", 2..=2, |call| {
            call.coerce("_i")?;
            with_ipv4(call)?.by_row(DataType::tuple(vec![IPv4; 2]), |row, out| {
                subnet(row.get::<u32>(0).into(), 96 + row.int(1).clamp(0, 32), out)
            })
        })
        .doc("The first and last address of a subnet.", "IPv4CIDRToRange(toIPv4('10.1.2.3'), 16)");
    registry
        .function("IPv6CIDRToRange", 2..=2, |call| {
            call.coerce("_i")?;
            with_ipv6(call)?
                .by_row(DataType::tuple(vec![IPv6; 2]), |row, out| subnet(ipv6(row), row.int(1).clamp(0, 128), out))
        })
        .doc("The first and last address of a subnet.", "IPv6CIDRToRange(toIPv6('2001:db8::1'), 32)");
    registry
        .rowwise("isIPv4String", "s", UInt8, |row, out| out.flag(parse_ipv4(row.text(0)).is_some()))
        .doc("Whether it is an IPv4 address.", "isIPv4String('1.2.3.4')");
    registry
        .rowwise("isIPv6String", "s", UInt8, |row, out| {
            out.flag(row.text(0).contains(&b':') && parse_ipv6(row.text(0)).is_some())
        })
        .doc("Whether it is an IPv6 address.", "isIPv6String('::1')");
    registry
        .function("isIPAddressInRange", 2..=2, |call| {
            if matches!(call.type_of(0), IPv4 | IPv6) {
                call.cast(0, &Text)?;
            }
            call.coerce("s")?;
            call.apply("ifNull", &[&call.by_row(UInt8, in_range)?, &Expr::flag(false)])
        })
        .doc("Whether an address is in a subnet.", "isIPAddressInRange('10.1.2.3', '10.0.0.0/8')");
    registry
        .rowwise("MACNumToString", "i", Text, |row, out| {
            let bytes = row.int(0).to_be_bytes();
            (2..8)
                .try_for_each(|at| out.write(format!("{}{:02X}", if at > 2 { ":" } else { "" }, bytes[at]).as_bytes()))
        })
        .doc("A number as a MAC address.", "MACNumToString(toUInt64(1))");
    registry
        .rowwise("MACStringToNum", "s", UInt64, |row, out| {
            out.number(if row.text(0).len() == 17 { mac(row.text(0), 6).unwrap_or(0) } else { 0 })
        })
        .doc("A MAC address as a number; or 0.", "MACStringToNum('01:02:03:04:05:06')");
    registry
        .rowwise("MACStringToOUI", "s", UInt64, |row, out| {
            out.number(if row.text(0).len() <= 17 { mac(row.text(0), 3).unwrap_or(0) } else { 0 })
        })
        .doc("Its first three bytes as a number.", "MACStringToOUI('01:02:03:04:05:06')");
}

fn with_ipv4<'a, 'b>(call: &'a mut Call<'b>) -> Result<&'a Call<'b>> {
    use DataType::*;
    if call.require(0, |data_type| matches!(data_type, IPv4 | UInt8 | UInt16 | UInt32), "IPv4 or UInt32")? != IPv4 {
        call.cast(0, &UInt32)?;
    }
    Ok(call)
}

fn with_ipv6<'a, 'b>(call: &'a Call<'b>) -> Result<&'a Call<'b>> {
    call.require(
        0,
        |data_type| matches!(data_type, DataType::IPv6 | DataType::FixedString(16)),
        "IPv6 or FixedString(16)",
    )
    .map(|_| call)
}

fn ipv6(row: &Row<'_>) -> u128 {
    match row.cell(0).0 {
        Column::Number(_) => row.get(0),
        _ => u128::from_be_bytes(row.text(0).try_into().unwrap_or_default()),
    }
}

fn host_bits(prefix: u32) -> u128 {
    u128::MAX.checked_shr(prefix).unwrap_or(0)
}

fn subnet(address: u128, prefix: i64, out: &mut Out) -> Result<()> {
    let free = host_bits(prefix as u32);
    out.0.push_value(&Value::Tuple([address & !free, address | free].map(|end| Value::WideUInt(end.into())).to_vec()));
    Ok(())
}

fn parse(call: &mut Call<'_>) -> Result<Expr> {
    call.coerce("s")?;
    let is_v4 = call.name().starts_with("IPv4");
    let can_fail = call.name().ends_with("Num");
    let result = if is_v4 { DataType::UInt32 } else { BYTES };
    let result = if call.name().ends_with("Null") { result.make_nullable() } else { result };
    let default = result.default_value();
    call.by_row(result, move |row, out| {
        let text = row.text(0).split(|&byte| byte == 0).next().unwrap_or_default();
        let address = match is_v4 {
            true => parse_ipv4(text).map(|address| Value::UInt(address.into())),
            false => parse_ipv6(text).map(|address| Value::String(address.to_be_bytes().into())),
        };
        match address {
            None if can_fail && is_v4 => {
                bail!(CANNOT_PARSE_IPV4, "'{}' is not an IPv4 address", String::from_utf8_lossy(text))
            }
            None if can_fail => bail!(CANNOT_PARSE_IPV6, "'{}' is not an IPv6 address", String::from_utf8_lossy(text)),
            _ => out.0.push_value(address.as_ref().unwrap_or(&default)),
        }
        Ok(())
    })
}

fn in_range(row: &Row<'_>, out: &mut Out) -> Result<()> {
    let test = || {
        let (network, prefix) = str::from_utf8(row.text(1)).ok()?.split_once('/')?;
        let address = parse_ipv6(row.text(0))?;
        let is_v6 = network.contains(':');
        let prefix =
            Some(u32::from(prefix.parse::<u8>().ok()?) + if is_v6 { 0 } else { 96 }).filter(|&prefix| prefix <= 128)?;
        Some(
            (address ^ parse_ipv6(network.as_bytes())?) & !host_bits(prefix) == 0
                && row.text(0).contains(&b':') == is_v6,
        )
    };
    out.flag(test().ok_or_else(|| {
        error!(CANNOT_PARSE_TEXT, "isIPAddressInRange takes an address and a subnet in CIDR notation")
    })?)
}

fn mac(text: &[u8], bytes: usize) -> Option<u64> {
    let digits = (0..bytes).flat_map(|byte| [3 * byte, 3 * byte + 1]);
    digits.into_iter().try_fold(0, |number, at| Some(number << 4 | u64::from(char::from(*text.get(at)?).to_digit(16)?)))
}
