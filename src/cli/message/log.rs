//! The messages of one job.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use super::code::Severity;
use super::record::Message;
use crate::cli::options::Opt;

/// The columns of the table that was read, and which were taken for what.
#[derive(Debug, Clone, Default)]
pub(in crate::cli) struct Reading {
    /// Each one's header, and how an option names it.
    pub columns: Vec<(String, String)>,
    /// From an option that names a column to the position of the one that was taken.
    pub taken: BTreeMap<Opt, usize>,
}

/// Gathers the notes and warnings of one job. Its clones gather into the same list.
#[derive(Debug, Clone, Default)]
pub(in crate::cli) struct Log {
    gathered: Rc<RefCell<Vec<Message>>>,
    has_errors: Rc<Cell<bool>>,
    listener: Option<fn(&Message)>,
    reading: Rc<RefCell<Reading>>,
}

impl Log {
    /// `listener` hears of each as it comes, so a warning need not wait for the end of a long job.
    pub fn with_listener(listener: fn(&Message)) -> Self {
        Self { listener: Some(listener), ..Self::default() }
    }

    pub fn report(&self, message: Message) {
        if let Some(listener) = self.listener {
            listener(&message);
        }
        if message.severity == Severity::Error {
            self.has_errors.set(true);
        }
        self.gathered.borrow_mut().push(message);
    }

    pub fn all(&self) -> Vec<Message> {
        self.gathered.borrow().clone()
    }

    pub fn found_columns(&self, columns: Vec<(String, String)>) {
        self.reading.borrow_mut().columns = columns;
    }

    pub fn took_column(&self, option: Opt, column: usize) {
        self.reading.borrow_mut().taken.insert(option, column);
    }

    pub fn reading(&self) -> Reading {
        self.reading.borrow().clone()
    }

    pub fn has_errors(&self) -> bool {
        self.has_errors.get()
    }

    /// Every warning so far.
    pub fn warnings(&self) -> Vec<Message> {
        let gathered = self.gathered.borrow();
        gathered.iter().filter(|each| each.severity == Severity::Warning).cloned().collect()
    }
}
