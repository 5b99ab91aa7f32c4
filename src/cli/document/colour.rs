//! A colour from a user's file. It is held as three numbers, so no text of theirs reaches a chart.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::cli) struct Colour {
    pub red: u8,
    pub green: u8,
    pub blue: u8,
}

/// The names that parties go by, with their values in CSS.
const NAMED: [(&str, u32); 26] = [
    ("black", 0x000000),
    ("blue", 0x0000ff),
    ("brown", 0xa52a2a),
    ("crimson", 0xdc143c),
    ("cyan", 0x00ffff),
    ("darkblue", 0x00008b),
    ("darkgreen", 0x006400),
    ("darkred", 0x8b0000),
    ("gold", 0xffd700),
    ("gray", 0x808080),
    ("green", 0x008000),
    ("grey", 0x808080),
    ("lightblue", 0xadd8e6),
    ("lightgreen", 0x90ee90),
    ("magenta", 0xff00ff),
    ("maroon", 0x800000),
    ("navy", 0x000080),
    ("orange", 0xffa500),
    ("pink", 0xffc0cb),
    ("purple", 0x800080),
    ("red", 0xff0000),
    ("teal", 0x008080),
    ("turquoise", 0x40e0d0),
    ("violet", 0xee82ee),
    ("white", 0xffffff),
    ("yellow", 0xffff00),
];

/// For parties that have none. The first eight stay apart under the common kinds of colour blindness.
const PALETTE: [u32; 20] = [
    0x0072b2, 0xd55e00, 0x009e73, 0xe69f00, 0xcc79a7, 0x56b4e9, 0x333333, 0xf0e442, 0x6a3d9a,
    0x8c1c13, 0xa6d854, 0x999999, 0x1b2a6b, 0xf7b6a3, 0x7a5c1e, 0x00505c, 0xc9b6e4, 0xd6186f,
    0x9fe3d4, 0x4f6b1f,
];

impl Colour {
    /// Reads "#e3000f", "e3000f", "#e01" or a common name.
    pub fn parse(text: &str) -> Option<Self> {
        let name = text.to_ascii_lowercase().replace(' ', "");
        if let Some(&(_, value)) = NAMED.iter().find(|(known, _)| *known == name) {
            return Some(Self::from_value(value));
        }
        let digits = match name.strip_prefix('#') {
            Some(short) if short.len() == 3 => short.chars().flat_map(|it| [it, it]).collect(),
            Some(long) => long.to_owned(),
            None => name,
        };
        if digits.len() != 6 || !digits.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return None;
        }
        u32::from_str_radix(&digits, 16).ok().map(Self::from_value)
    }

    /// Colours that are easy to tell apart.
    pub fn palette() -> impl Iterator<Item = Self> {
        PALETTE.into_iter().map(Self::from_value)
    }

    fn from_value(value: u32) -> Self {
        let [_, red, green, blue] = value.to_be_bytes();
        Self { red, green, blue }
    }

    /// Whether the two could be taken for each other.
    pub fn is_near(self, other: Self) -> bool {
        let apart = |one: u8, other: u8| u32::from(one.abs_diff(other));
        apart(self.red, other.red) + apart(self.green, other.green) + apart(self.blue, other.blue)
            < 90
    }

    /// Whether black text reads better on it than white, by its relative luminance.
    pub fn is_light(self) -> bool {
        let linear = |channel: u8| (f64::from(channel) / 255.0).powf(2.2);
        0.2126 * linear(self.red) + 0.7152 * linear(self.green) + 0.0722 * linear(self.blue) > 0.25
    }
}

impl std::fmt::Display for Colour {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "#{:02x}{:02x}{:02x}", self.red, self.green, self.blue)
    }
}
