//! One column of one row group, decoded a slice at a time.
//!
//! Most pages hold places in a dictionary rather than values. We keep them so, and then a question
//! about a cell is asked once for each entry of the dictionary, and not once a row. The library
//! gives only values, so such pages go to a reader of integers whose dictionary is 0, 1, 2 and so on.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};

use bytes::Bytes;
use parquet::basic::{Encoding, Type as PhysicalType};
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl, get_column_reader};
use parquet::data_type::Int32Type;
use parquet::errors::Result;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::serialized_reader::SerializedPageReader;
use parquet::schema::types::{ColumnDescPtr, ColumnDescriptor, Type};

use super::guard::damaged;
use super::storage::Storage;
use super::values::{self, Value, Values};

/// The most rows that are decoded at once, to be passed over.
const SKIPPED_AT_ONCE: usize = 1 << 13;

/// Some rows of a column.
pub(super) struct Slice {
    /// The dictionary, or the values of just these rows.
    pub values: Arc<Values>,
    /// For each row, its place among the values. The place after the last stands for null.
    pub places: Vec<u32>,
}

impl Slice {
    pub fn get(&self, row: usize) -> Value<'_> {
        self.values.get(self.places[row] as usize)
    }
}

pub(super) struct Chunk {
    column: ColumnDescPtr,
    pages: SerializedPageReader<Storage>,
    dictionary: Option<Arc<Values>>,
    value_reader: ColumnReader,
    to_value_reader: Sender<Page>,
    place_reader: ColumnReaderImpl<Int32Type>,
    to_place_reader: Sender<Page>,
    /// Whether the current page holds places in the dictionary.
    page_has_places: bool,
    rows_left_in_page: usize,
}

impl Chunk {
    pub fn open(storage: &Arc<Storage>, about: &ColumnChunkMetaData, rows: usize) -> Result<Self> {
        let column = about.column_descr_ptr();
        let integers = Type::primitive_type_builder("places", PhysicalType::INT32).build()?;
        let places = ColumnDescriptor::new(
            integers.into(),
            column.max_def_level(),
            0,
            column.path().clone(),
        );
        let (to_value_reader, value_pages) = Inbox::open();
        let (to_place_reader, place_pages) = Inbox::open();
        Ok(Self {
            pages: SerializedPageReader::new(Arc::clone(storage), about, rows, None)?,
            dictionary: None,
            value_reader: get_column_reader(Arc::clone(&column), value_pages),
            to_value_reader,
            place_reader: ColumnReaderImpl::new(places.into(), place_pages),
            to_place_reader,
            page_has_places: false,
            rows_left_in_page: 0,
            column,
        })
    }

    /// The next rows: at least one, and at most `most_rows`.
    pub fn read(&mut self, most_rows: usize) -> Result<Slice> {
        while self.rows_left_in_page == 0 {
            self.next_page()?;
        }
        let rows = most_rows.min(self.rows_left_in_page);
        self.rows_left_in_page -= rows;

        let mut levels = Vec::new();
        let mut slice = if self.page_has_places {
            let dictionary = self.dictionary.clone();
            let places = values::decode(&mut self.place_reader, rows, &mut levels)?;
            Slice {
                values: dictionary.ok_or_else(|| damaged("a column lacks its dictionary"))?,
                places: places.into_iter().map(|place| place as u32).collect(),
            }
        } else {
            let values = Values::decode(&mut self.value_reader, rows, &mut levels)?;
            Slice { places: (0..values.len() as u32).collect(), values: Arc::new(values) }
        };
        if slice.places.len() < rows {
            self.add_nulls(&mut slice, &levels);
        }
        Ok(slice)
    }

    /// Passes over some rows. A page that holds no others is not unpacked.
    pub fn skip(&mut self, mut rows: usize) -> Result<()> {
        while rows > 0 {
            if self.rows_left_in_page > 0 {
                rows -= self.read(rows.min(SKIPPED_AT_ONCE))?.places.len();
                continue;
            }
            match self.pages.peek_next_page()? {
                Some(PageMetadata { num_levels: Some(length), is_dict: false, .. })
                    if length <= rows =>
                {
                    self.pages.skip_next_page()?;
                    rows -= length;
                }
                _ => self.next_page()?,
            }
        }
        Ok(())
    }

    /// A row has a value only if its level is the highest that the column allows.
    fn add_nulls(&self, slice: &mut Slice, levels: &[i16]) {
        let null = slice.values.len() as u32;
        let highest = self.column.max_def_level();
        let mut present = std::mem::take(&mut slice.places).into_iter();
        for &level in levels {
            let place = if level == highest { present.next() } else { None };
            slice.places.push(place.unwrap_or(null));
        }
    }

    fn next_page(&mut self) -> Result<()> {
        let page = self.pages.get_next_page()?.ok_or_else(|| damaged("a column ends early"))?;
        if page.is_dictionary_page() {
            return self.set_dictionary(page.buffer().clone(), page.num_values());
        }
        self.rows_left_in_page = page.num_values() as usize;
        if self.rows_left_in_page == 0 {
            return Ok(());
        }
        self.page_has_places =
            matches!(page.encoding(), Encoding::PLAIN_DICTIONARY | Encoding::RLE_DICTIONARY);
        let inbox =
            if self.page_has_places { &self.to_place_reader } else { &self.to_value_reader };
        deliver(page, inbox)
    }

    /// A dictionary is laid out as a plain page of a column that has no nulls.
    fn set_dictionary(&mut self, bytes: Bytes, entries: u32) -> Result<()> {
        // Room is made for the entries before they are read. Only the two booleans fit in one byte.
        if entries as usize > bytes.len() + 1 {
            return Err(damaged("a dictionary has fewer entries than it claims"));
        }
        let page = Page::DataPage {
            buf: bytes,
            num_values: entries,
            encoding: Encoding::PLAIN,
            def_level_encoding: Encoding::RLE,
            rep_level_encoding: Encoding::RLE,
            statistics: None,
        };
        let (inbox, pages) = Inbox::open();
        deliver(page, &inbox)?;
        let required =
            ColumnDescriptor::new(self.column.self_type_ptr(), 0, 0, self.column.path().clone());
        let mut reader = get_column_reader(required.into(), pages);
        let dictionary = Values::decode(&mut reader, entries as usize, &mut Vec::new())?;
        self.dictionary = Some(Arc::new(dictionary));

        let places: Vec<_> = (0..entries).map(u32::to_le_bytes).collect();
        let places = Page::DictionaryPage {
            buf: places.into_flattened().into(),
            num_values: entries,
            encoding: Encoding::PLAIN,
            is_sorted: false,
        };
        deliver(places, &self.to_place_reader)
    }
}

fn deliver(page: Page, inbox: &Sender<Page>) -> Result<()> {
    inbox.send(page).map_err(|_| damaged("a page has no reader"))
}

/// Gives one of the library's readers the pages that we have chosen for it.
struct Inbox(Receiver<Page>);

impl Inbox {
    fn open() -> (Sender<Page>, Box<dyn PageReader>) {
        let (sender, receiver) = mpsc::channel();
        (sender, Box::new(Self(receiver)))
    }
}

impl Iterator for Inbox {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Self::Item> {
        self.0.try_recv().ok().map(Ok)
    }
}

impl PageReader for Inbox {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        self.next().transpose()
    }

    /// A page is delivered only once the one before it has been read, so none ever waits.
    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>> {
        Ok(None)
    }

    fn skip_next_page(&mut self) -> Result<()> {
        self.next();
        Ok(())
    }
}
