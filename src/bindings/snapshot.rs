//! Copies a JavaScript value into Rust in one walk: own properties only, to a limited depth, long strings left behind.

use std::cell::{OnceCell, RefCell};
use std::mem::MaybeUninit;
use std::ptr::null_mut;
use std::rc::Rc;

use napi::bindgen_prelude::{FromNapiValue, ToNapiValue};
use napi::sys::{self, ValueType, napi_env, napi_value};
use napi::{Result, check_status};

use crate::limits::{DEEPEST_NESTING, LONGEST_TEXT, MOST_VALUES};
use crate::value::{HeldText, Object, Text, Value};

/// Strings of fewer bytes are copied at once.
const SHORT: usize = 1024;
const TAIL: i32 = 512;

/// Any JavaScript value. It is valid until the native call returns, and so is everything in this file.
#[derive(Clone, Copy)]
pub struct Js {
    env: napi_env,
    pub value: napi_value,
}

impl FromNapiValue for Js {
    unsafe fn from_napi_value(env: napi_env, value: napi_value) -> Result<Self> {
        Ok(Self { env, value })
    }
}

impl ToNapiValue for Js {
    unsafe fn to_napi_value(_: napi_env, js: Self) -> Result<napi_value> {
        Ok(js.value)
    }
}

/// Calls a napi function whose last parameter receives the result.
macro_rules! napi_get {
    ($initial:expr, $function:ident($($argument:expr),*)) => {{
        let mut result = $initial;
        // SAFETY: every handle comes from the current native call, and `result` outlives this one.
        check_status!(unsafe { sys::$function($($argument,)* &raw mut result) }).map(|()| result)
    }};
}

impl Js {
    fn with(self, value: napi_value) -> Self {
        Self { value, ..self }
    }

    fn kind(self) -> Result<i32> {
        napi_get!(0, napi_typeof(self.env, self.value))
    }

    pub fn is_string(self) -> Result<bool> {
        Ok(self.kind()? == ValueType::napi_string)
    }

    pub fn length(self) -> Result<u32> {
        napi_get!(0, napi_get_array_length(self.env, self.value))
    }

    pub fn item(self, index: u32) -> Result<Self> {
        Ok(self.with(napi_get!(null_mut(), napi_get_element(self.env, self.value, index))?))
    }

    pub fn to<T: FromNapiValue>(self) -> Result<T> {
        // SAFETY: the handles are valid, and napi checks the type.
        unsafe { T::from_napi_value(self.env, self.value) }
    }

    /// Lends the string from the stack, if it is shorter than that many bytes.
    pub fn lend<const BYTES: usize, T>(self, read: impl FnOnce(&str) -> T) -> Result<Option<T>> {
        const WIDEST_CHARACTER: usize = 4;
        let mut buffer = [MaybeUninit::<u8>::uninit(); BYTES];
        let length = napi_get!(0, napi_get_value_string_utf8(self.env, self.value, buffer.as_mut_ptr().cast(), BYTES))?;
        // SAFETY: napi has written `length` bytes, and writes only whole UTF-8 characters.
        let text = unsafe { std::str::from_utf8_unchecked(std::slice::from_raw_parts(buffer.as_ptr().cast(), length)) };
        Ok((length + WIDEST_CHARACTER < BYTES).then(|| read(text)))
    }

    fn short_string(self) -> Result<Option<String>> {
        self.lend::<{ SHORT + 4 }, _>(str::to_owned)
    }

    pub fn string(self) -> Result<String> {
        self.short_string()?.map_or_else(|| self.to(), Ok)
    }

    fn string_length(self) -> Result<usize> {
        napi_get!(0, napi_get_value_string_utf16(self.env, self.value, null_mut(), 0))
    }

    /// napi can copy only the start of a string, so JavaScript's `slice` cuts the end.
    fn string_tail(self) -> Result<String> {
        let slice = napi_get!(null_mut(), napi_get_named_property(self.env, self.value, c"slice".as_ptr()))?;
        let start = [napi_get!(null_mut(), napi_create_int32(self.env, -TAIL))?];
        self.with(napi_get!(null_mut(), napi_call_function(self.env, self.value, slice, 1, start.as_ptr()))?).string()
    }
}

struct HeldString {
    js: Js,
    slot: usize,
    copy: OnceCell<String>,
}

impl HeldText for HeldString {
    fn read(&self) -> &str {
        self.copy.get_or_init(|| self.js.to().expect("a held value is a string"))
    }

    fn tail(&self) -> String {
        self.js.string_tail().expect("a held value is a string")
    }

    fn slot(&self) -> usize {
        self.slot
    }
}

#[derive(Default)]
pub struct Snapshot {
    held: RefCell<Vec<Js>>,
}

impl Snapshot {
    pub fn held(&self, slot: usize) -> Js {
        self.held.borrow()[slot]
    }

    pub fn holds_nothing(&self) -> bool {
        self.held.borrow().is_empty()
    }

    /// `None` past the limit on length.
    pub fn text(&self, js: Js) -> Result<Option<Text>> {
        // A lone surrogate arrives as U+FFFD, and must go back as it was.
        if let Some(text) = js.short_string()?.filter(|text| text.is_ascii() || !text.contains('\u{fffd}')) {
            return Ok(Some(Text::Owned(text)));
        }
        if js.string_length()? > LONGEST_TEXT {
            return Ok(None);
        }
        let mut held = self.held.borrow_mut();
        held.push(js);
        Ok(Some(Text::Held(Rc::new(HeldString { js, slot: held.len() - 1, copy: OnceCell::new() }))))
    }

    /// `None` past a limit.
    pub fn value(&self, js: Js) -> Result<Option<Value>> {
        self.walk(js, js.kind()?, 0, &mut 0)
    }

    fn walk(&self, js: Js, kind: i32, depth: usize, count: &mut usize) -> Result<Option<Value>> {
        let Js { env, value } = js;
        *count += 1;
        Ok(match kind {
            _ if *count > MOST_VALUES => None,
            ValueType::napi_string => self.text(js)?.map(Value::String),
            ValueType::napi_number => Some(js.to::<f64>()?.into()),
            ValueType::napi_boolean => Some(Value::Bool(js.to()?)),
            ValueType::napi_object if depth == DEEPEST_NESTING => None,
            ValueType::napi_object if napi_get!(false, napi_is_array(env, value))? => {
                let item = |index| js.item(index).and_then(|item| self.walk(item, item.kind()?, depth + 1, count));
                (0..js.length()?).map(item).collect::<Result<Option<_>>>()?.map(Value::Array)
            }
            ValueType::napi_object => self.fields(js, depth, count)?.map(Value::Object),
            _ => Some(Value::Null),
        })
    }

    fn fields(&self, js: Js, depth: usize, count: &mut usize) -> Result<Option<Object>> {
        let (mode, conversion) = (sys::KeyCollectionMode::own_only, sys::KeyConversion::numbers_to_strings);
        let filter = sys::KeyFilter::enumerable | sys::KeyFilter::skip_symbols;
        let keys =
            js.with(napi_get!(null_mut(), napi_get_all_property_names(js.env, js.value, mode, filter, conversion))?);
        let length = keys.length()?;
        let mut fields = Vec::with_capacity(length as usize);
        for index in 0..length {
            let key = keys.item(index)?;
            let item = js.with(napi_get!(null_mut(), napi_get_property(js.env, js.value, key.value))?);
            let kind = item.kind()?;
            if kind != ValueType::napi_undefined {
                let Some(value) = self.walk(item, kind, depth + 1, count)? else { return Ok(None) };
                fields.push((key.string()?, value));
            }
        }
        Ok(Some(Object(fields)))
    }
}
