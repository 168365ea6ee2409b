//! Naming methods and changing their settings as text.

use mlc::Method;
use mlc::methods::UceflParams;

use crate::support::for_each_method;

#[test]
fn every_setting_is_listed_and_takes_its_own_value() {
    for_each_method(|method| {
        let json = serde_json::to_value(method).unwrap();
        assert_eq!(json["name"], method.name());
        assert_eq!(json["settings"].as_object().unwrap().len(), method.settings().len());
        let mut copy: Method = method.name().parse().unwrap();
        method
            .settings()
            .iter()
            .for_each(|setting| copy.set(&setting.key, &setting.value).unwrap());
        assert_eq!(&copy, method);
    });
}

#[test]
fn values_are_read_as_people_type_them() {
    let mut method: Method = "uCeFL".parse().unwrap();
    for (key, value) in [("hidden", "50"), ("weight_decay", ".5"), ("binarise", "true")] {
        method.set(key, value).unwrap();
    }
    let expected = UceflParams {
        hidden: vec![50],
        weight_decay: 0.5,
        binarise: Some(true),
        ..Default::default()
    };
    assert_eq!(method, Method::Ucefl(expected));
}

#[test]
fn mistakes_are_named_and_change_nothing() {
    let mut method = Method::Ucefl(UceflParams::default());
    let mut message = |key, value| method.set(key, value).unwrap_err().to_string();
    assert_eq!(message("round", "3"), "there is no setting `round`; did you mean `rounds`?");
    assert_eq!(message("rounds", "0"), "`rounds` is 0, but must be at least 1");
    assert!(message("rounds", "many").contains("`many`"));
    assert_eq!(method, Method::Ucefl(UceflParams::default()));
    assert!("kcfel".parse::<Method>().unwrap_err().to_string().ends_with("did you mean `kcefl`?"));
}
