//! Reads text that is valid JSON and has nothing to settle, several times faster than the search for readings.

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};

use crate::limits::{DEEPEST_NESTING, MOST_VALUES};
use crate::value::{Number, Object, Value};

/// Keys are compared pair by pair, so an object with more is left to the search.
const MOST_KEYS: usize = 32;

/// `None` also for a repeated key, a fraction (whose spelling would be lost) and anything near a limit.
pub fn read(text: &str) -> Option<Value> {
    // A value takes at least two bytes with its separator.
    let may_hold_too_many = text.len() > 2 * MOST_VALUES;
    if may_hold_too_many {
        return None;
    }
    let mut reader = serde_json::Deserializer::from_str(text);
    let value = Depth(0).deserialize(&mut reader).ok()?;
    reader.end().ok().map(|()| value)
}

#[derive(Clone, Copy)]
struct Depth(usize);

impl Depth {
    fn inner<E: Error>(self) -> Result<Self, E> {
        if self.0 < DEEPEST_NESTING { Ok(Self(self.0 + 1)) } else { Err(E::custom("too deep")) }
    }
}

impl<'de> DeserializeSeed<'de> for Depth {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, reader: D) -> Result<Value, D::Error> {
        reader.deserialize_any(self)
    }
}

#[expect(clippy::cast_precision_loss, reason = "the digits are kept beside it")]
fn integer(value: i128) -> Value {
    Value::Number(Number { value: value as f64, written: Some(value.to_string().into()) })
}

impl<'de> Visitor<'de> for Depth {
    type Value = Value;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("no fraction")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(Value::Bool(value))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value, E> {
        Ok(integer(value.into()))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value, E> {
        Ok(integer(value.into()))
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut array: A) -> Result<Value, A::Error> {
        let (inner, mut items) = (self.inner()?, Vec::new());
        while let Some(item) = array.next_element_seed(inner)? {
            items.push(item);
        }
        Ok(Value::Array(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Value, A::Error> {
        let (inner, mut object) = (self.inner()?, Object::default());
        while let Some(key) = members.next_key::<String>()? {
            if object.0.len() == MOST_KEYS || object.get(&key).is_some() {
                return Err(Error::custom("a key may be repeated"));
            }
            object.0.push((key, members.next_value_seed(inner)?));
        }
        Ok(Value::Object(object))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::{Value as Json, json};

    use super::*;

    fn any_json() -> impl Strategy<Value = Json> {
        let scalar = prop_oneof![
            Just(Json::Null),
            any::<bool>().prop_map(Json::from),
            any::<i64>().prop_map(Json::from),
            any::<u64>().prop_map(Json::from),
            any::<String>().prop_map(Json::from),
            Just(json!("\"\\\n\u{8}\u{0}")),
        ];
        scalar.prop_recursive(4, 24, 4, |inner| {
            prop_oneof![
                prop::collection::vec(inner.clone(), 0..4).prop_map(Json::from),
                prop::collection::btree_map(any::<String>(), inner, 0..4).prop_map(|map| map.into_iter().collect()),
            ]
        })
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(200))]

        #[test]
        fn what_is_read_is_written_back_as_it_was(json in any_json()) {
            let value = read(&serde_json::to_string_pretty(&json).unwrap()).unwrap();
            prop_assert_eq!(serde_json::to_string(&value).unwrap(), json.to_string());
        }
    }

    #[test]
    fn leaves_to_the_search_what_it_would_change() {
        let nested = |depth| "[".repeat(depth) + &"]".repeat(depth);
        assert!(read(&nested(DEEPEST_NESTING)).is_some());
        let too_deep = nested(DEEPEST_NESTING + 1);
        for text in [r#"{"a":1,"a":2}"#, "[1.0]", "[-0]", "[18446744073709551616]", r#"["\ud800"]"#, "{}{}", &too_deep]
        {
            assert_eq!(read(text), None, "{text}");
        }
    }
}
