//! What a job wants from the rows of a table.

#[derive(Default)]
pub(in crate::cli) struct Reading {
    /// The column of the numbers.
    pub main: usize,
    /// Other columns of numbers, which a total must add up too.
    pub numeric: Vec<usize>,
    /// The column that names the rows, if the job has one.
    pub names: Option<usize>,
    /// Other columns whose text is used.
    pub texts: Vec<usize>,
    /// Whether the numbers are such as latencies or scores, and not votes or money.
    pub are_measurements: bool,
    /// Whether the rows are expenses, which may go on below a total.
    pub are_expenses: bool,
    /// Whether to fill the table's `left_out`.
    pub lists_left_out: bool,
    /// Whether rows with no number are kept, to be listed as such, where the options allow them.
    pub keeps_absent: bool,
    /// The most rows that a request can hold, where that is known.
    pub max_rows: Option<usize>,
    /// If only so many of the largest numbers matter, others may be counted and not given.
    pub largest_needed: Option<usize>,
}
