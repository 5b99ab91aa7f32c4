//! What kind of thing a message says.

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub(in crate::cli) enum Severity {
    /// Says what was chosen or skipped.
    Note,
    /// A fact about a right answer that may be unwelcome.
    Warning,
    /// There is no answer.
    Error,
}

/// Unlike a message's text, its code stays the same from release to release. It is shown in
/// kebab case, so renaming a variant breaks users' scripts. docs/messages.md explains each.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Hash, strum::Display, strum::EnumString, strum::EnumIter,
)]
#[strum(serialize_all = "kebab-case")]
pub(in crate::cli) enum Code {
    // Options
    UnknownOption,
    InvalidOption,
    MissingOption,
    OptionConflict,
    NoEffect,
    DefaultUsed,

    // Files
    CannotRead,
    CannotWrite,
    UnsupportedFormat,
    DamagedFile,
    TooLarge,
    WhichEncoding,
    StrayQuote,
    RepeatedKey,
    ReadAs,
    InvalidContest,

    // The layout of a table
    WhichSheet,
    WhichDelimiter,
    WhichHeader,
    WhichColumn,
    UnknownColumn,
    UnusedColumn,
    ColumnUsed,
    MixedSeries,
    MissingHolders,

    // Rows
    NoRows,
    RowLength,
    CommentOrData,
    TotalMismatch,
    SumOfRows,
    UnnamedRow,
    HiddenRows,
    RepeatedName,
    SimilarNames,
    RowsSkipped,
    NoMatch,
    FilterCase,
    NotComparable,

    // Cells
    NotANumber,
    MissingNumber,
    DecimalSeparator,
    MixedUnits,
    InvalidValue,

    // Money
    MixedCurrencies,
    InvalidSharers,
    InvalidParts,
    JointPayer,
    UnknownPerson,
    AmountsRounded,
    NegativeAmounts,
    WhichBasis,
    LeftOver,

    // Votes. From `QuotaUnreachable` on, they are the reasons of the server's notices.
    UnknownVoter,
    VotersChanged,
    VotesRounded,
    SpreadAssumed,
    TotalLowered,
    VotesKept,
    VotesTogether,
    QuotaUnreachable,
    QuotaAlwaysMet,
    ToleranceNotMet,
    NoPlanFound,
    NoDistrictSwings,
    PenroseUnderflow,
    PowerToActRough,
    PlanGivesVeto,
    FairerWithVeto,

    // Answers
    ListCut,
    ShownRounded,
    ComputedLocally,

    // The server and the page
    InvalidRequest,
    TooCostly,
    ServerNotice,
    ServerUnreachable,
    ServerTooOld,
    ServerFailed,
    TlsFailed,
    BadToken,
    PlaintextToken,
    DeadlineExceeded,
    InvalidReply,
    Cancelled,
    CannotListen,
    Serving,
}

#[cfg(test)]
mod tests {
    use strum::IntoEnumIterator;

    use super::*;

    #[test]
    fn the_manual_lists_every_code_and_no_other() {
        let manual = include_str!("../../../docs/messages.md");
        let rows = manual.lines().filter_map(|line| line.strip_prefix("| `")?.split_once('`'));
        let listed: Vec<_> = rows.map(|(code, _)| code).collect();
        assert_eq!(listed, Vec::from_iter(Code::iter().map(|code| code.to_string())));
    }
}
