//! The columns of a Parquet file, from its tree of fields.

use parquet::basic::{ConvertedType, Repetition};
use parquet::file::metadata::FileMetaData;
use parquet::schema::types::Type;

use super::arrow::ArrowSchema;
use super::kind::Kind;

/// A field that has at most one value a row.
pub(super) struct Column {
    /// With its path, as in "request.ms", and its unit if it is a duration.
    pub title: String,
    /// Its place among the file's own columns, which include the parts of lists.
    pub leaf: usize,
    pub kind: Kind,
    is_in_struct: bool,
}

/// A list or a map, which is not read.
pub(super) struct Collection {
    pub path: Vec<String>,
    pub is_map: bool,
}

#[derive(Default)]
pub(super) struct Schema {
    /// Those in structs come last, so that they do not move the others.
    pub columns: Vec<Column>,
    pub collections: Vec<Collection>,
}

impl Schema {
    pub fn of(file: &FileMetaData) -> Self {
        let mut walk = Walk {
            arrow: ArrowSchema::of(file),
            path: Vec::new(),
            places: Vec::new(),
            next_leaf: 0,
            schema: Self::default(),
        };
        walk.visit_fields(file.schema());
        walk.schema.columns.sort_by_key(|column| column.is_in_struct);
        walk.schema
    }
}

struct Walk {
    arrow: Option<ArrowSchema>,
    /// The names that lead to the field being visited, and the place of each among its siblings.
    path: Vec<String>,
    places: Vec<usize>,
    next_leaf: usize,
    schema: Schema,
}

impl Walk {
    fn visit_fields(&mut self, group: &Type) {
        for (place, field) in group.get_fields().iter().enumerate() {
            self.path.push(field.name().to_owned());
            self.places.push(place);
            self.visit(field);
            self.path.pop();
            self.places.pop();
        }
    }

    fn visit(&mut self, field: &Type) {
        let about = field.get_basic_info();
        let is_map =
            matches!(about.converted_type(), ConvertedType::MAP | ConvertedType::MAP_KEY_VALUE);
        let is_list = about.converted_type() == ConvertedType::LIST
            || about.has_repetition() && about.repetition() == Repetition::REPEATED;

        if is_map || is_list {
            self.schema.collections.push(Collection { path: self.path.clone(), is_map });
            self.next_leaf += leaves(field);
        } else if field.is_group() {
            self.visit_fields(field);
        } else {
            self.add_column(Kind::of(field));
        }
    }

    fn add_column(&mut self, kind: Kind) {
        let unit = match kind {
            Kind::Interval => Some("ms"),
            _ => self.arrow.as_ref().and_then(|arrow| arrow.duration_unit(&self.places)),
        };
        let path = self.path.join(".");
        let title = match unit {
            Some(unit) => format!("{path} ({unit})"),
            None => path,
        };
        let is_in_struct = self.path.len() > 1;
        self.schema.columns.push(Column { title, leaf: self.next_leaf, kind, is_in_struct });
        self.next_leaf += 1;
    }
}

fn leaves(field: &Type) -> usize {
    if field.is_primitive() {
        1
    } else {
        field.get_fields().iter().map(|inner| leaves(inner)).sum()
    }
}
