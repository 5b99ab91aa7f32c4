//! Splits a table that is too wide into panels, to stand one below the other.

/// The columns of each panel. Every panel starts with the first column, which names the rows.
///
/// `widths` include the gap after each column. Neighbours under one heading stay together, unless
/// they alone are too wide.
pub(super) fn panels(
    widths: &[usize],
    headings: &[Option<String>],
    most: usize,
) -> Vec<Vec<usize>> {
    let width_of = |columns: &[usize]| columns.iter().map(|&column| widths[column]).sum::<usize>();
    let others = Vec::from_iter(1..widths.len());
    let mut pieces = Vec::new();
    for group in under_one_heading(&others, headings) {
        if widths[0] + width_of(group) <= most {
            pieces.push(group);
        } else {
            pieces.extend(group.chunks(1));
        }
    }

    let mut panels = Vec::new();
    let mut panel = vec![0];
    for piece in pieces {
        if panel.len() > 1 && width_of(&panel) + width_of(piece) > most {
            panels.push(panel);
            panel = vec![0];
        }
        panel.extend(piece);
    }
    panels.push(panel);
    panels
}

/// The runs of `columns` that share a heading. A column with none is a run by itself.
pub(super) fn under_one_heading<'a>(
    columns: &'a [usize],
    headings: &[Option<String>],
) -> impl Iterator<Item = &'a [usize]> {
    columns.chunk_by(|&left, &right| headings[left].is_some() && headings[left] == headings[right])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_heading_is_split_only_where_it_fits_no_panel() {
        let headings = [None, None, Some("a"), Some("a"), Some("b"), Some("b")];
        let headings = headings.map(|heading| heading.map(String::from));
        let split = |most| panels(&[10; 6], &headings, most);
        assert_eq!(split(60), [[0, 1, 2, 3, 4, 5]]);
        assert_eq!(split(50), [vec![0, 1, 2, 3], vec![0, 4, 5]]);
        assert_eq!(split(5), [[0, 1], [0, 2], [0, 3], [0, 4], [0, 5]]);
    }
}
