//! Features from a sentence encoder, against that encoder's own vectors.

use mlc_data::{Dataset, Embedder, Encoder, EncoderOptions, Error, Features};

use crate::support::*;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../embed/tests/fixtures/bert");

fn notes() -> Dataset {
    let csv = "subject,body,tags\nmy card,was lost,lostCard\nlate,,late_parcel\n,,lostCard\n\
               ,refund please,late_parcel\nthe parcel,is late,late_parcel\nstolen,a card,lostCard\n";
    read(csv, "--tags tags --text subject --text body")
}

fn fit(embedder: &Embedder, poolings: bool) -> Result<(Encoder, Features), Error> {
    let options = EncoderOptions { poolings, ..EncoderOptions::default() };
    Encoder::fit_and_encode(&notes(), &options, Some(embedder), &|| false)
}

#[test]
#[cfg(not(feature = "embed"))]
fn a_build_without_the_feature_says_so() {
    assert_mentions(fit(&Embedder::named(FOLDER), false), &["feature `embed`"]);
}

#[test]
#[cfg(feature = "embed")]
fn blocks_are_the_joined_texts_centred_and_of_unit_length() {
    use mlc_data::{BlockKind, Pooling};

    let unit = |vector: Vec<f32>| -> Vec<f32> {
        let length = vector.iter().map(|x| x * x).sum::<f32>().sqrt();
        vector.iter().map(|x| x / length).collect()
    };
    let pretrained = mlc_embed::Embedder::load(FOLDER).unwrap();
    let texts =
        ["my card was lost", "late", "refund please", "the parcel is late", "stolen a card"];
    let (vectors, rows) = (pretrained.embed(&texts).unwrap(), [0, 1, 3, 4, 5]);
    let (_, features) = fit(&Embedder::named(FOLDER).with_cache(false), true).unwrap();

    let poolings = [Pooling::Mean, Pooling::Layers, Pooling::Max];
    for (pooling, raw) in
        poolings.into_iter().zip([vectors.mean(), vectors.layers(), vectors.max()])
    {
        let block =
            features.blocks.iter().find(|block| block.kind == BlockKind::Embedding(pooling));
        let (found, centre) = (cells(&block.unwrap().rows), raw.column_means());
        assert!(found[2].iter().all(|&cell| cell == 0.0));
        for (raw, row) in raw.iter_rows().zip(rows) {
            let expected =
                unit(raw.iter().zip(&centre).map(|(x, &mean)| x - mean as f32).collect());
            assert!(expected.iter().zip(&found[row]).all(|(a, b)| (a - b).abs() < 1e-5));
        }
    }
    let label = notes().label_names().iter().position(|name| name == "lostCard").unwrap();
    let name = unit(pretrained.embed(&["lost card"]).unwrap().mean().into_vec());
    let cosine = mlc_matrix::simd::dot(&name, &unit(vectors.mean().row(0).to_vec()));
    assert!((features.name_cosines.unwrap()[(0, label)] - cosine).abs() < 1e-5);
}

#[test]
#[cfg(feature = "embed")]
fn a_stored_or_prepared_encoder_gives_the_features_of_training() {
    let embedder = Embedder::named(FOLDER).with_cache(false);
    for poolings in [false, true] {
        let (encoder, features) = fit(&embedder, poolings).unwrap();
        assert_eq!(features.name_cosines.is_some(), poolings);
        assert_eq!(encoder.feature_names().len(), features.cols());

        let (outline, arrays) = encoder.to_parts();
        let outline = serde_json::from_str(&serde_json::to_string(&outline).unwrap()).unwrap();
        let array = |name: &str| arrays.iter().find(|(own, _)| own == name).map(|(_, a)| a.clone());
        let mut stored = Encoder::from_parts(outline, array).unwrap();
        stored.set_embedder(Embedder::default().with_cache(false));
        let some = stored.encode(&notes().select_rows(&[4, 2])).unwrap();
        assert_eq!(some, features.select_rows(&[4, 2]));

        let prepared = embedder.prepared(&[&notes().select_rows(&[5, 0]), &notes()], &|| false);
        assert_eq!(fit(&prepared.unwrap(), poolings).unwrap().1, features);
    }
    assert_mentions(embedder.prepared(&[&notes()], &|| true), &["cancelled"]);
}
