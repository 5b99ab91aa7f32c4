//! The units that may follow a number.

/// The spellings of one unit are joined by "|". "k", "M" and "B" are no units, since they may multiply.
const MEASURES: &str = "ns us|µs|μs ms|msec|millis|milliseconds s|sec|secs|seconds min|mins|minutes \
    h|hr|hrs|hours days bytes kB|KB MB GB TB KiB MiB GiB TiB mm cm km mg g kg ml kWh °C °F pts|points \
    votes seats shares";

/// The usual spelling of a unit of measure.
pub(super) fn measure(unit: &str) -> Option<&'static str> {
    let spellings = MEASURES.split(' ').find(|it| it.split('|').any(|known| known == unit))?;
    spellings.split('|').next()
}

pub(super) fn is_measure(unit: &str) -> bool {
    measure(unit).is_some()
}
