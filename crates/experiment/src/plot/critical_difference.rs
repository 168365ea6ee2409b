//! The critical-difference diagram (Demšar, 2006).

use std::ops::RangeInclusive;

use super::Svg;
use super::canvas::{BLUE, Canvas, FAINT, Font, INK, text_width};

const AXIS_LENGTH: f64 = 460.0;
const AXIS_Y: f64 = 72.0;
const BAR_GAP: f64 = 9.0;
const NAME_GAP: f64 = 22.0;

/// Places each named method on an axis of average ranks, the best on the left. A bar joins the
/// methods whose ranks lie less than `difference` apart, which the test cannot tell apart.
pub fn critical_difference(ranks: &[(String, f64)], difference: f64) -> Svg {
    let mut methods: Vec<(String, f64)> =
        ranks.iter().map(|(name, rank)| (format!("{name}, {rank:.2}"), *rank)).collect();
    methods.sort_by(|a, b| a.1.total_cmp(&b.1));
    let on_left = methods.len().div_ceil(2);
    let margin =
        |side: &[(String, f64)]| side.iter().map(|m| text_width(&m.0)).fold(0.0, f64::max) + 36.0;
    let (left, right_margin) = (margin(&methods[..on_left]), margin(&methods[on_left..]));
    let worst = methods.len().max(2);
    let x_at = |rank: f64| left + (rank - 1.0) / (worst - 1) as f64 * AXIS_LENGTH;

    let mut canvas = Canvas::default();
    let ruler_end = x_at((1.0 + difference).min(worst as f64));
    canvas.text(
        (left, 16.0),
        &format!("Critical difference {difference:.2}"),
        Font::START.coloured(BLUE),
    );
    canvas.line(&[(left, 36.0), (left, 30.0), (ruler_end, 30.0), (ruler_end, 36.0)], BLUE, 1.5);
    canvas.line(&[(left, AXIS_Y), (left + AXIS_LENGTH, AXIS_Y)], INK, 1.2);
    for rank in 1..=worst {
        let x = x_at(rank as f64);
        canvas.line(&[(x, AXIS_Y - 6.0), (x, AXIS_Y)], INK, 1.2);
        canvas.text((x, AXIS_Y - 16.0), &rank.to_string(), Font::MIDDLE);
    }

    let groups = groups(&methods.iter().map(|method| method.1).collect::<Vec<_>>(), difference);
    let names_top = AXIS_Y + 24.0 + groups.len() as f64 * BAR_GAP;
    for (place, (name, rank)) in methods.iter().enumerate() {
        // The outermost methods take the top rows, so that no two leaders cross.
        let (row, edge, gap, font) = if place < on_left {
            (place, left - 14.0, -6.0, Font::END)
        } else {
            (methods.len() - 1 - place, left + AXIS_LENGTH + 14.0, 6.0, Font::START)
        };
        let y = names_top + row as f64 * NAME_GAP;
        canvas.line(&[(x_at(*rank), AXIS_Y), (x_at(*rank), y), (edge, y)], FAINT, 1.0);
        canvas.text((edge + gap, y), name, font);
    }
    for (row, group) in groups.iter().enumerate() {
        let y = AXIS_Y + 14.0 + row as f64 * BAR_GAP;
        let (from, to) = (methods[*group.start()].1, methods[*group.end()].1);
        canvas.line(&[(x_at(from) - 4.0, y), (x_at(to) + 4.0, y)], BLUE, 4.0);
    }
    let size = (left + AXIS_LENGTH + right_margin, names_top + on_left as f64 * NAME_GAP);
    canvas.finish(size, "Average ranks and their critical difference")
}

/// The longest runs of two or more ascending `ranks` that span less than `difference`.
fn groups(ranks: &[f64], difference: f64) -> Vec<RangeInclusive<usize>> {
    let mut groups: Vec<RangeInclusive<usize>> = Vec::new();
    for (first, rank) in ranks.iter().enumerate() {
        let last = first + ranks[first + 1..].iter().take_while(|r| *r - rank < difference).count();
        if last > first && groups.last().is_none_or(|group| *group.end() < last) {
            groups.push(first..=last);
        }
    }
    groups
}

#[cfg(test)]
mod tests {
    use super::groups;

    #[test]
    fn bars_join_only_the_longest_runs() {
        assert_eq!(groups(&[1.0, 1.5, 1.9, 2.6, 5.0], 1.0), [0..=2, 2..=3]);
        assert_eq!(groups(&[1.0, 2.0], 1.0), []);
    }
}
