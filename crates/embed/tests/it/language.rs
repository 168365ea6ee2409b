use mlc_embed::{ENGLISH, MULTILINGUAL, encoder_for};

const ENGLISH_TEXTS: [&str; 5] = [
    "My parcel has still not arrived",
    "refund pls 😡",
    "How do I change the address on an order?",
    "The café's crème brûlée was cold",
    "I was charged twice this month",
];

#[test]
fn english_gets_the_english_encoder() {
    assert_eq!(encoder_for(&ENGLISH_TEXTS), ENGLISH);
    assert_eq!(encoder_for(&["", "123"]), ENGLISH);
    assert_eq!(encoder_for(&[&ENGLISH_TEXTS.repeat(10)[..], &["包裹还没有到"]].concat()), ENGLISH);
}

#[test]
fn other_languages_get_the_multilingual_one_in_any_alphabet() {
    for texts in [
        ["Paket saya belum sampai", "Bagaimana cara mengubah alamat pesanan"],
        ["Mijn pakket is er nog niet", "Hoe wijzig ik het adres van een bestelling"],
        ["Посылка не пришла", "Как изменить адрес"],
        ["包裹还没有到", "如何修改地址"],
    ] {
        assert_eq!(encoder_for(&texts), MULTILINGUAL, "{texts:?}");
    }
}

#[test]
fn a_minority_in_another_language_is_enough() {
    let german = "Mein Paket ist immer noch nicht angekommen, und ich möchte mein Geld zurück";
    assert_eq!(encoder_for(&[&ENGLISH_TEXTS[..], &[german]].concat().repeat(20)), MULTILINGUAL);
}

#[test]
fn english_from_a_template_is_still_english() {
    let text = |row: usize| {
        let (thing, state) = (["card", "parcel"][row % 2], ["lost", "late", "stolen"][row % 3]);
        format!("please help as my {thing} was {state} on day {row}")
    };
    assert_eq!(encoder_for(&Vec::from_iter((0..60).map(text))), ENGLISH);
}
