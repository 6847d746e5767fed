use browserlab_profile::tiers::*;

fn after(types: &[Type]) -> Tiering {
    let mut tiering = Tiering::default();
    for &got in types {
        (0..HOT_CALLS).for_each(|_| tiering.call([Type::String, got].into_iter(), 50, false));
    }
    tiering
}

#[test]
fn a_new_type_throws_optimised_code_away_but_a_narrower_one_does_not() {
    let deoptimised = Step::Deoptimised { argument: 2, got: Type::Double };
    assert_eq!(
        after(&[Type::Integer, Type::Double]).steps,
        [(1000, Step::Optimised), (1001, deoptimised), (2000, Step::Optimised)]
    );
    assert_eq!(after(&[Type::Double, Type::Integer]).steps, [(1000, Step::Optimised)]);
}

#[test]
fn after_five_classes_the_code_takes_any() {
    let tiering = after(&Vec::from_iter((0..9).map(Type::Object)));
    assert!(tiering.is_optimised());
    assert_eq!(tiering.steps.last(), Some(&(5000, Step::Optimised)));
}
