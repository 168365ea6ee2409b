//! A matrix of similarities between labels, as colours.

use super::Svg;
use super::canvas::{Canvas, FAINT, Font, INK, Point, text_width};

/// More rows than this cannot be read, and their square would make a file of megabytes.
const MOST_LABELS: usize = 60;
/// Up to this many labels, the cells are large enough to hold their values.
const MOST_WITH_VALUES: usize = 16;
const LONGEST_NAME: usize = 32;
const MARGIN: f64 = 16.0;
const KEY: Point = (200.0, 10.0);

/// Draws the symmetric `similarity(a, b)` between the labels called `names`.
///
/// Similar labels are placed side by side. The colours span the values off the diagonal, blue for
/// positive and red for negative. Of more than 60 labels, it shows the 60 whose closest partner
/// is closest, and says so.
pub fn heat_map(title: &str, names: &[String], similarity: impl Fn(usize, usize) -> f64) -> Svg {
    let order = chained(most_related(names.len(), &similarity), &similarity);
    let pairs =
        order.iter().enumerate().flat_map(|(i, &a)| order[..i].iter().map(move |&b| (a, b)));
    let (low, high) = pairs
        .map(|(a, b)| similarity(a, b))
        .fold((0.0_f64, 0.0_f64), |(low, high), value| (low.min(value), high.max(value)));
    let strongest = high.max(-low).max(f64::MIN_POSITIVE);

    let shown: Vec<String> = order.iter().map(|&label| shortened(&names[label])).collect();
    let name_room = shown.iter().map(|name| text_width(name)).fold(0.0, f64::max);
    let with_values = order.len() <= MOST_WITH_VALUES;
    let cell = if with_values { 40.0 } else { 15.0 };
    let (left, top) = (MARGIN + name_room + 6.0, 84.0);
    let side = cell * order.len() as f64;

    let mut canvas = Canvas::default();
    let mut title = title.to_owned();
    if order.len() < names.len() {
        title += &format!(" (the {} most related of {} labels)", order.len(), names.len());
    }
    canvas.text((MARGIN, MARGIN), &title, Font::START.bold());
    draw_key(&mut canvas, (left, 38.0), (low, high), strongest);
    for (row, &a) in order.iter().enumerate() {
        let offset = (row as f64 + 0.5) * cell;
        canvas.text((left - 6.0, top + offset), &shown[row], Font::END);
        canvas.text((left + offset, top + side + 6.0), &shown[row], Font::END.turned(60));
        for (column, &b) in order.iter().enumerate() {
            let (x, y) = (left + column as f64 * cell, top + row as f64 * cell);
            let value = similarity(a, b);
            let fill = if a == b { "#d9dee6".into() } else { colour(value / strongest) };
            let tooltip = format!("{} and {}: {value:.3}", names[a], names[b]);
            canvas.rectangle((x, y), (cell - 1.0, cell - 1.0), &fill, &tooltip);
            if with_values && a != b {
                let ink = if value.abs() > 0.6 * strongest { "#fff" } else { INK };
                let centre = (x + cell / 2.0, y + cell / 2.0);
                canvas.text(centre, &format!("{value:.2}"), Font::MIDDLE.coloured(ink));
            }
        }
    }
    let width = (left + side.max(KEY.0) + MARGIN).max(MARGIN + text_width(&title)) + MARGIN;
    canvas.finish((width, top + side + 0.87 * name_room + MARGIN), &title)
}

/// The labels to show, in falling order of their highest similarity to another.
fn most_related(labels: usize, similarity: &impl Fn(usize, usize) -> f64) -> Vec<usize> {
    let closest =
        |a| (0..labels).filter(|&b| b != a).map(|b| similarity(a, b)).fold(f64::MIN, f64::max);
    let closeness: Vec<f64> = (0..labels).map(closest).collect();
    let mut order: Vec<usize> = (0..labels).collect();
    order.sort_by(|&a, &b| closeness[b].total_cmp(&closeness[a]));
    order.truncate(MOST_LABELS);
    order
}

/// Follows each label with the most similar of those that are left.
fn chained(mut order: Vec<usize>, similarity: &impl Fn(usize, usize) -> f64) -> Vec<usize> {
    for place in 1..order.len() {
        let previous = order[place - 1];
        order[place..]
            .sort_by(|&a, &b| similarity(previous, b).total_cmp(&similarity(previous, a)));
    }
    order
}

fn shortened(name: &str) -> String {
    match name.char_indices().nth(LONGEST_NAME) {
        Some((cut, _)) => format!("{}…", &name[..cut]),
        None => name.to_owned(),
    }
}

/// From red at −1 through near white to blue at 1.
fn colour(strength: f64) -> String {
    let full = if strength < 0.0 { [165.0, 40.0, 20.0] } else { [8.0, 69.0, 135.0] };
    let [r, g, b] = full.map(|channel: f64| (250.0 + (channel - 250.0) * strength.abs()) as u8);
    format!("#{r:02x}{g:02x}{b:02x}")
}

fn draw_key(canvas: &mut Canvas, (x, y): Point, (low, high): (f64, f64), strongest: f64) {
    const SHADES: u8 = 20;
    for shade in 0..SHADES {
        let value = low + (high - low) * f64::from(shade) / f64::from(SHADES - 1);
        let width = KEY.0 / f64::from(SHADES);
        let corner = (x + width * f64::from(shade), y);
        canvas.rectangle(
            corner,
            (width + 0.5, KEY.1),
            &colour(value / strongest),
            &format!("{value:.2}"),
        );
    }
    canvas.text((x, y + 22.0), &format!("{low:.2}"), Font::START.coloured(FAINT));
    canvas.text((x + KEY.0, y + 22.0), &format!("{high:.2}"), Font::END.coloured(FAINT));
}
