//! The few shapes that the plots are made of. Units are pixels, from the top left.

use unicode_width::UnicodeWidthStr;

use super::Svg;
use crate::escape::xml;

pub(super) type Point = (f64, f64);

pub(super) const INK: &str = "#1c2430";
pub(super) const FAINT: &str = "#5d6879";
pub(super) const GRID: &str = "#e4e8ee";
pub(super) const BLUE: &str = "#0072b2";

/// How a text is set. It is always centred vertically on its point.
#[derive(Clone, Copy)]
pub(super) struct Font {
    anchor: &'static str,
    colour: &'static str,
    bold: bool,
    degrees: i32,
}

impl Font {
    pub(super) const START: Self = Self { anchor: "start", colour: INK, bold: false, degrees: 0 };
    pub(super) const MIDDLE: Self = Self { anchor: "middle", ..Self::START };
    pub(super) const END: Self = Self { anchor: "end", ..Self::START };

    pub(super) fn coloured(self, colour: &'static str) -> Self {
        Self { colour, ..self }
    }

    pub(super) fn bold(self) -> Self {
        Self { bold: true, ..self }
    }

    /// Turned anticlockwise about its point.
    pub(super) fn turned(self, degrees: i32) -> Self {
        Self { degrees, ..self }
    }
}

/// A generous guess at the width of a text, since the viewer chooses the font.
pub(super) fn text_width(text: &str) -> f64 {
    7.4 * text.width() as f64
}

#[derive(Default)]
pub(super) struct Canvas {
    shapes: String,
}

impl Canvas {
    pub(super) fn line(&mut self, points: &[Point], colour: &str, width: f64) {
        self.shapes += &format!(
            "<polyline points=\"{}\" fill=\"none\" stroke=\"{colour}\" stroke-width=\"{width}\"/>\n",
            coordinates(points)
        );
    }

    /// A filled shape, with the text that a browser shows when the pointer rests on it.
    pub(super) fn polygon(&mut self, corners: &[Point], colour: &str, tooltip: &str) {
        self.shapes += &format!(
            "<polygon points=\"{}\" fill=\"{colour}\"><title>{}</title></polygon>\n",
            coordinates(corners),
            xml(tooltip)
        );
    }

    pub(super) fn rectangle(
        &mut self,
        (x, y): Point,
        (width, height): Point,
        colour: &str,
        tooltip: &str,
    ) {
        let corners = [(x, y), (x + width, y), (x + width, y + height), (x, y + height)];
        self.polygon(&corners, colour, tooltip);
    }

    pub(super) fn text(&mut self, (x, y): Point, text: &str, font: Font) {
        let Font { anchor, colour, bold, degrees } = font;
        let mut style = format!("text-anchor=\"{anchor}\" fill=\"{colour}\"");
        if bold {
            style += " font-weight=\"bold\"";
        }
        if degrees != 0 {
            style += &format!(" transform=\"rotate({} {x:.1} {y:.1})\"", -degrees);
        }
        self.shapes +=
            &format!("<text x=\"{x:.1}\" y=\"{y:.1}\" dy=\".35em\" {style}>{}</text>\n", xml(text));
    }

    /// The drawing on a white ground; `description` is what a screen reader says.
    pub(super) fn finish(self, (width, height): Point, description: &str) -> Svg {
        Svg(format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width:.0}\" height=\"{height:.0}\" \
             viewBox=\"0 0 {width:.0} {height:.0}\" role=\"img\" aria-label=\"{}\" \
             font-family=\"Helvetica, Arial, sans-serif\" font-size=\"12\" stroke-linejoin=\"round\">\n\
             <rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n{}</svg>\n",
            xml(description),
            self.shapes
        ))
    }
}

fn coordinates(points: &[Point]) -> String {
    points.iter().map(|(x, y)| format!("{x:.1},{y:.1}")).collect::<Vec<_>>().join(" ")
}
