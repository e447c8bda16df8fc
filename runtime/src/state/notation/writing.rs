//! Writes any serde type as text.

use std::fmt::Write;

use serde::ser::{self, Serialize, Serializer};

use super::Error;

pub(in crate::state) fn to_text(state: &impl Serialize) -> Result<String, Error> {
    let mut writer = Writer(String::new());
    state.serialize(&mut writer)?;
    Ok(writer.0)
}

struct Writer(String);

/// A list or a map that has been begun.
struct Open<'a> {
    writer: &'a mut Writer,
    is_empty: bool,
    /// What closes it.
    end: &'static str,
}

impl Writer {
    fn put(&mut self, text: std::fmt::Arguments) -> Result<(), Error> {
        self.0.write_fmt(text).map_err(ser::Error::custom)
    }

    fn open(&mut self, start: char, end: &'static str) -> Open<'_> {
        self.0.push(start);
        Open { writer: self, is_empty: true, end }
    }

    /// Begins `{"variant":`.
    fn open_variant(&mut self, variant: &str) -> Result<&mut Self, Error> {
        self.0.push('{');
        self.serialize_str(variant)?;
        self.0.push(':');
        Ok(self)
    }
}

impl Open<'_> {
    fn item(&mut self, item: &(impl Serialize + ?Sized)) -> Result<(), Error> {
        if !std::mem::take(&mut self.is_empty) {
            self.writer.0.push(',');
        }
        item.serialize(&mut *self.writer)
    }

    fn value(&mut self, value: &(impl Serialize + ?Sized)) -> Result<(), Error> {
        self.writer.0.push(':');
        value.serialize(&mut *self.writer)
    }

    fn close(self) -> Result<(), Error> {
        self.writer.put(format_args!("{}", self.end))
    }
}

/// `Debug` writes a float with the fewest digits that give it back, and never as a whole number.
macro_rules! words {
    ($($method:ident: $ty:ty,)*) => {$(
        fn $method(self, value: $ty) -> Result<(), Error> {
            self.put(format_args!("{value:?}"))
        }
    )*};
}

impl<'a> Serializer for &'a mut Writer {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Open<'a>;
    type SerializeTuple = Open<'a>;
    type SerializeTupleStruct = Open<'a>;
    type SerializeTupleVariant = Open<'a>;
    type SerializeMap = Open<'a>;
    type SerializeStruct = Open<'a>;
    type SerializeStructVariant = Open<'a>;

    words! {
        serialize_bool: bool,
        serialize_i8: i8,
        serialize_i16: i16,
        serialize_i32: i32,
        serialize_i64: i64,
        serialize_i128: i128,
        serialize_u8: u8,
        serialize_u16: u16,
        serialize_u32: u32,
        serialize_u64: u64,
        serialize_u128: u128,
        serialize_f32: f32,
        serialize_f64: f64,
        serialize_bytes: &[u8],
    }

    fn serialize_char(self, letter: char) -> Result<(), Error> {
        self.serialize_str(letter.encode_utf8(&mut [0; 4]))
    }

    fn serialize_str(self, text: &str) -> Result<(), Error> {
        self.0.push('"');
        for letter in text.chars() {
            match letter {
                '"' | '\\' => self.0.extend(['\\', letter]),
                ..' ' => self.put(format_args!("\\u{:04x}", u32::from(letter)))?,
                _ => self.0.push(letter),
            }
        }
        self.put(format_args!("\""))
    }

    fn serialize_none(self) -> Result<(), Error> {
        self.serialize_unit()
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<(), Error> {
        let start = self.0.len();
        value.serialize(&mut *self)?;
        if self.0[start..].trim_start_matches('?') == "null" {
            self.0.insert(start, '?');
        }
        Ok(())
    }

    fn serialize_unit(self) -> Result<(), Error> {
        self.put(format_args!("null"))
    }

    fn serialize_unit_struct(self, _: &str) -> Result<(), Error> {
        self.serialize_unit()
    }

    fn serialize_unit_variant(self, _: &str, _: u32, variant: &str) -> Result<(), Error> {
        self.serialize_str(variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Result<(), Error> {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T>(self, _: &str, _: u32, variant: &str, value: &T) -> Result<(), Error>
    where
        T: Serialize + ?Sized,
    {
        value.serialize(self.open_variant(variant)?)?;
        self.put(format_args!("}}"))
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Open<'a>, Error> {
        Ok(self.open('[', "]"))
    }

    fn serialize_tuple(self, _: usize) -> Result<Open<'a>, Error> {
        Ok(self.open('[', "]"))
    }

    fn serialize_tuple_struct(self, _: &str, _: usize) -> Result<Open<'a>, Error> {
        Ok(self.open('[', "]"))
    }

    fn serialize_tuple_variant(self, _: &str, _: u32, variant: &str, _: usize) -> Result<Open<'a>, Error> {
        Ok(self.open_variant(variant)?.open('[', "]}"))
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Open<'a>, Error> {
        Ok(self.open('{', "}"))
    }

    fn serialize_struct(self, _: &str, _: usize) -> Result<Open<'a>, Error> {
        Ok(self.open('{', "}"))
    }

    fn serialize_struct_variant(self, _: &str, _: u32, variant: &str, _: usize) -> Result<Open<'a>, Error> {
        Ok(self.open_variant(variant)?.open('{', "}}"))
    }
}

/// Implements one of serde's traits for what is open, with each `method` writing through `Open`'s `steps`.
macro_rules! open_as {
    ($($name:ident { $($method:ident($($label:ident)?) => $step:ident,)* })*) => {$(
        impl ser::$name for Open<'_> {
            type Ok = ();
            type Error = Error;

            $(fn $method<T: Serialize + ?Sized>(&mut self, $($label: &'static str,)? value: &T) -> Result<(), Error> {
                $(self.item($label)?;)?
                self.$step(value)
            })*

            fn end(self) -> Result<(), Error> {
                self.close()
            }
        }
    )*};
}

open_as! {
    SerializeSeq { serialize_element() => item, }
    SerializeTuple { serialize_element() => item, }
    SerializeTupleStruct { serialize_field() => item, }
    SerializeTupleVariant { serialize_field() => item, }
    SerializeMap { serialize_key() => item, serialize_value() => value, }
    SerializeStruct { serialize_field(name) => value, }
    SerializeStructVariant { serialize_field(name) => value, }
}
