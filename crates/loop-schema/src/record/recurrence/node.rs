//! The few JSON operations that reading a recurrence needs, for both raw text and a `Value`.

use std::borrow::Cow;
use std::num::NonZeroU32;

use serde_json::Value;

use loop_json::Json;

/// A JSON value. Each method returns `None` for a value of another type.
pub trait Node<'a>: Copy {
    /// An object's keys and values.
    fn entries(self) -> Option<impl Iterator<Item = (Cow<'a, str>, Self)>>;
    /// A list's items.
    fn list(self) -> Option<impl Iterator<Item = Self>>;
    /// A string's content.
    fn string(self) -> Option<Cow<'a, str>>;
    /// A whole number that fits 32 bits and is not 0.
    fn count(self) -> Option<NonZeroU32>;
    /// Whether this is `null`.
    fn is_null(self) -> bool;
}

impl<'a> Node<'a> for Json<'a> {
    fn entries(self) -> Option<impl Iterator<Item = (Cow<'a, str>, Self)>> {
        let entry = |(key, value): (Self, Self)| (key.as_str().unwrap_or_default(), value);
        (self.first() == b'{').then(|| self.iter_members().map(entry))
    }

    fn list(self) -> Option<impl Iterator<Item = Self>> {
        (self.first() == b'[').then(|| self.iter_items())
    }

    fn string(self) -> Option<Cow<'a, str>> {
        self.as_str()
    }

    fn count(self) -> Option<NonZeroU32> {
        count(self.text())
    }

    fn is_null(self) -> bool {
        Json::is_null(self)
    }
}

impl<'a> Node<'a> for &'a Value {
    fn entries(self) -> Option<impl Iterator<Item = (Cow<'a, str>, Self)>> {
        Some(self.as_object()?.iter().map(|(key, value)| (key.into(), value)))
    }

    fn list(self) -> Option<impl Iterator<Item = Self>> {
        Some(self.as_array()?.iter())
    }

    fn string(self) -> Option<Cow<'a, str>> {
        self.as_str().map(Cow::from)
    }

    fn count(self) -> Option<NonZeroU32> {
        count(&self.as_number()?.to_string())
    }

    fn is_null(self) -> bool {
        Value::is_null(self)
    }
}

/// A JSON number as a count. To JavaScript and JSON Schema, `10.0` and `1e1` are the integer 10.
/// It is read without floating point, whose parser would be a tenth of the WebAssembly build.
pub(super) fn count(number: &str) -> Option<NonZeroU32> {
    let (digits, exponent) = number.split_once(['e', 'E']).unwrap_or((number, "0"));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let digits = [whole, fraction].concat();
    let significant = digits.trim_end_matches('0');
    let point = exponent.parse::<isize>().ok()?.checked_add_unsigned(whole.len())?;
    let zeros = point.checked_sub_unsigned(significant.len())?.try_into().ok()?;
    NonZeroU32::new(significant.parse::<u32>().ok()?.checked_mul(10u32.checked_pow(zeros)?)?)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_count_is_a_whole_number_in_any_spelling() {
        let count = |text| super::count(text).map(u32::from);
        for text in ["120", "120.0", "1.2e2", "12E+1", "1200e-1", "0.012e4"] {
            assert_eq!(count(text), Some(120), "{text}");
        }
        assert_eq!(count("4294967295"), Some(u32::MAX));
        for text in
            ["0", "0.0", "-1", "1.5", "15e-1", "4294967296", "1e10", "1e999", "true", "\"1\""]
        {
            assert_eq!(count(text), None, "{text}");
        }
    }
}
