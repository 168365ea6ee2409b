//! The claims in the text of Zhou et al. (2024), each with a verdict computed from the results.

use mlc::metrics::Metric;
use mlc_experiment::stats::friedman;
use mlc_experiment::{Document, Results};

use super::paper::{DATASETS, METHODS, METRICS, MISSING_RATES};

const HIGHEST_RATE: f64 = MISSING_RATES[MISSING_RATES.len() - 1];
/// The last place in the better half of the six methods.
const UPPER_HALF: usize = METHODS.len() / 2;

pub(super) fn section(tables: &Results, figures: Option<&Results>) -> Document {
    let mut section = Document::new("Claims");
    section.heading("The paper's claims");
    section.paragraph(
        "Each claim of the paper's section 4.3, in our words, and how we test it. A method's place is \
         among the paper's six, by its mean rank over the paper's six metrics; kCeFL and BR take no part. \
         One method beats another if it wins more of those metrics, over the missing rates, than it \
         loses. The verdicts compare means, with no test of significance.",
    );
    let (tables, figures) = (lookup(Some(tables)), lookup(figures));
    section.list(claims(&Means(&tables), &Means(&figures)).iter().map(Claim::verdict));
    section
}

fn lookup(results: Option<&Results>) -> impl Fn(&str, f64, &str, Metric) -> Option<f64> {
    move |dataset, rate, method, metric| {
        Some(results?.case(dataset, rate, method)?.score(metric)?.mean)
    }
}

fn claims(tables: &Means<'_>, figures: &Means<'_>) -> Vec<Claim> {
    let always_first = |dataset: &str| {
        let places = MISSING_RATES.iter().map(|&rate| tables.place("ucefl", &[dataset], &[rate]));
        let places: Vec<usize> = places.collect::<Option<_>>()?;
        let listed: Vec<String> = places.iter().map(usize::to_string).collect();
        Some((places.iter().all(|&place| place == 1), format!("places {}", listed.join(", "))))
    };
    let placed = |method, datasets: &[&str], rates: &[f64], holds: fn(usize) -> bool| {
        tables.place(method, datasets, rates).map(|place| (holds(place), format!("place {place}")))
    };
    let at_hand: Vec<&str> = DATASETS
        .into_iter()
        .filter(|set| tables.place("ucefl", &[set], &MISSING_RATES).is_some())
        .collect();
    vec![
        Claim::on(
            &["overall"],
            "uCeFL is competitive overall (in the first three places).",
            |_| placed("ucefl", &at_hand, &MISSING_RATES, |place| place <= UPPER_HALF),
        ),
        Claim::on(
            &["emotions", "genbase", "medical", "corel5k"],
            "uCeFL is best on emotions, genbase, medical and corel5k at every missing rate.",
            always_first,
        ),
        Claim::on(
            &["enron"],
            "So it is on enron, which the paper's conclusion names instead of corel5k.",
            always_first,
        ),
        Claim::on(
            &["scene", "enron", "education"],
            "With no labels missing, TRAM does well on scene, enron and education (first or second).",
            |set| placed("tram", &[set], &[0.0], |place| place <= 2),
        ),
        Claim::on(
            &["emotions", "corel5k", "genbase", "medical"],
            "With no labels missing, TRAM is competitive on the other four (in the first three places).",
            |set| placed("tram", &[set], &[0.0], |place| place <= UPPER_HALF),
        ),
        Claim::on(
            &DATASETS,
            "TRAM declines as labels go missing (its F1 of means, from the lowest rate to the highest).",
            |set| {
                let [whole, least] =
                    [0.0, HIGHEST_RATE].map(|rate| tables.0(set, rate, "tram", Metric::F1OfMeans));
                Some((least? < whole?, format!("{:.3} to {:.3}", whole?, least?)))
            },
        ),
        Claim::on(
            &DATASETS,
            "ML-kNN does well (in the first three places) on scene, and only there.",
            |set| {
                let place = tables.place("ml-knn", &[set], &MISSING_RATES)?;
                Some(((place <= UPPER_HALF) == (set == "scene"), format!("place {place}")))
            },
        ),
        Claim::on(&["scene"], "ML-kNN is best on scene with 20% missing.", |set| {
            placed("ml-knn", &[set], &[0.2], |place| place == 1)
        }),
        Claim::on(&["overall"], "LLSF-DL does poorly (in the last three places).", |_| {
            placed("llsf-dl", &at_hand, &MISSING_RATES, |place| place > UPPER_HALF)
        }),
        Claim::on(&DATASETS, "uCeFL beats LCFM, of which we have only a reconstruction.", |set| {
            tables.ucefl_beats("lcfm", set, &MISSING_RATES)
        }),
        Claim::on(&DATASETS, "uCeFL beats CeFL.", |set| {
            tables.ucefl_beats("cefl", set, &MISSING_RATES)
        }),
        Claim::on(
            &DATASETS,
            "Covariance similarity (uCeFL) beats cosine similarity (CeFL-CS).",
            |set| figures.ucefl_beats("cefl-cs", set, &MISSING_RATES),
        ),
        Claim::on(
            &DATASETS,
            "It does so most when many labels are missing (its lead in F1 of means at the highest rate is \
             positive, and larger than at the lowest).",
            |set| {
                let f1 = |rate, method| figures.0(set, rate, method, Metric::F1OfMeans);
                let lead = |rate| Some(f1(rate, "ucefl")? - f1(rate, "cefl-cs")?);
                let (whole, least) = (lead(0.0)?, lead(HIGHEST_RATE)?);
                Some((least > whole.max(0.0), format!("{whole:+.3} to {least:+.3}")))
            },
        ),
    ]
}

/// Whether a claim holds in one case, and the figures that say so.
type Finding = (bool, String);

struct Claim {
    statement: &'static str,
    /// By case; `None` where the run lacks the results.
    findings: Vec<(&'static str, Option<Finding>)>,
}

impl Claim {
    fn on(
        cases: &[&'static str],
        statement: &'static str,
        test: impl Fn(&str) -> Option<Finding>,
    ) -> Self {
        Self { statement, findings: cases.iter().map(|&case| (case, test(case))).collect() }
    }

    /// The verdict, and then the claim with its evidence.
    fn verdict(&self) -> (String, String) {
        let cases = |holds: Option<bool>| -> Vec<String> {
            let describe = |(case, finding): &(&str, Option<Finding>)| match finding {
                Some((_, figures)) => format!("{case} ({figures})"),
                None => (*case).to_owned(),
            };
            let chosen =
                self.findings.iter().filter(|(_, finding)| finding.as_ref().map(|f| f.0) == holds);
            chosen.map(describe).collect()
        };
        let (held, failed, untested) = (cases(Some(true)), cases(Some(false)), cases(None));
        let verdict = match (held.len(), failed.len(), untested.len()) {
            (0, 0, _) => return ("Not tested.".into(), self.statement.into()),
            (_, 0, 0) => "Holds.".into(),
            (_, 0, _) => "Holds where tested.".into(),
            (0, _, _) => "Fails.".into(),
            (held, failed, _) => format!("Holds on {held}, fails on {failed}."),
        };
        let mut text = self.statement.to_owned();
        for (heading, cases) in [("For", held), ("Against", failed), ("Not run", untested)] {
            if !cases.is_empty() {
                text += &format!(" {heading}: {}.", cases.join(", "));
            }
        }
        (verdict, text)
    }
}

/// Gives the mean score for a data set, missing rate, method and metric.
type Lookup<'a> = dyn Fn(&str, f64, &str, Metric) -> Option<f64> + 'a;

struct Means<'a>(&'a Lookup<'a>);

impl Means<'_> {
    /// A method's means on the paper's metrics, signed so that lower is better.
    fn losses(&self, method: &str, datasets: &[&str], rates: &[f64]) -> Option<Vec<f64>> {
        let mut losses = Vec::new();
        for dataset in datasets {
            for &rate in rates {
                for metric in METRICS {
                    let mean = self.0(dataset, rate, method, metric)?;
                    losses.push(if metric.higher_is_better() { -mean } else { mean });
                }
            }
        }
        Some(losses)
    }

    /// From 1; methods with the same mean rank share the better place.
    fn place(&self, method: &str, datasets: &[&str], rates: &[f64]) -> Option<usize> {
        let losses = METHODS.iter().map(|method| self.losses(method, datasets, rates));
        let ranks = friedman(&losses.collect::<Option<Vec<_>>>()?)?.average_ranks;
        let own = ranks[METHODS.iter().position(|name| *name == method)?];
        Some(1 + ranks.iter().filter(|&&rank| rank < own).count())
    }

    fn ucefl_beats(&self, rival: &str, dataset: &str, rates: &[f64]) -> Option<Finding> {
        let (own, rivals) =
            (self.losses("ucefl", &[dataset], rates)?, self.losses(rival, &[dataset], rates)?);
        let wins = own.iter().zip(&rivals).filter(|(own, rival)| own < rival).count();
        let defeats = own.iter().zip(&rivals).filter(|(own, rival)| own > rival).count();
        Some((wins > defeats, format!("{wins}–{defeats}")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The verdicts when every metric follows `merit(data set, rate, method)`.
    fn verdicts(merit: impl Fn(&str, f64, &str) -> Option<f64>) -> Vec<(String, String)> {
        let means = |dataset: &str, rate, method: &str, metric: Metric| {
            merit(dataset, rate, method)
                .map(|m| if metric.higher_is_better() { m } else { 1.0 - m })
        };
        claims(&Means(&means), &Means(&means)).iter().map(Claim::verdict).collect()
    }

    fn as_the_paper_says(dataset: &str, rate: f64, method: &str) -> f64 {
        match (method, dataset) {
            ("ml-knn", "scene") if rate > 0.0 => 0.95,
            ("ucefl", _) => 0.9,
            ("tram", _) => 0.8 - rate / 10.0,
            ("cefl" | "cefl-cs", _) => 0.7 - rate / 10.0,
            _ => 0.5,
        }
    }

    #[test]
    fn results_as_the_paper_describes_confirm_every_claim() {
        for (verdict, claim) in
            verdicts(|set, rate, method| Some(as_the_paper_says(set, rate, method)))
        {
            assert_eq!(verdict, "Holds.", "{claim}");
        }
    }

    #[test]
    fn the_opposite_results_refute_every_claim() {
        let opposite =
            |set: &str, rate, method: &str| Some(1.0 - as_the_paper_says(set, rate, method));
        for (verdict, claim) in verdicts(opposite) {
            assert_eq!(verdict, "Fails.", "{claim}");
        }
    }

    #[test]
    fn a_mixed_verdict_names_its_cases() {
        let found = verdicts(|set, rate, method| match (set, method) {
            ("corel5k", _) => None,
            ("medical", "lcfm") if rate == 0.4 => Some(1.0),
            _ => Some(as_the_paper_says(set, rate, method)),
        });
        let (verdict, text) = &found[1];
        assert_eq!(verdict, "Holds on 2, fails on 1.");
        assert!(
            text.ends_with("Against: medical (places 1, 1, 2, 1). Not run: corel5k."),
            "{text}"
        );
        assert!(verdicts(|_, _, _| None).iter().all(|(verdict, _)| verdict == "Not tested."));
    }
}
