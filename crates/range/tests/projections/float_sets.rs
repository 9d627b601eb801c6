//! The lattice of sets of floats.

use floatproof_float::{Float, Format};
use floatproof_range::FloatSet;

use crate::sample::{Sampler, hull};

#[test]
fn the_lattice_agrees_with_membership() {
    let mut sampler = Sampler::new(21);
    for _ in 0..10_000 {
        let format = sampler.small_format();
        let (x, y) = (sampler.set(format), sampler.set(format));
        let all =
            || (0..1 << format.width()).map(|bits| Float::from_bits(format, bits).canonical());
        assert_eq!(hull(format, x.members()), x);
        assert_eq!(hull(format, all().filter(|&a| x.contains(a))), x);
        assert_eq!(x.meet(&y), hull(format, x.members().filter(|&a| y.contains(a))));
        assert_eq!(x.is_subset(&y), x.members().all(|a| y.contains(a)), "{x:?} {y:?}");
        assert_eq!(x.negated(), hull(format, x.members().map(|a| -a)));
        assert!(x.join(&y).is_subset(&x.widen(&y, &[sampler.number(format)])), "{x:?} {y:?}");
        match x.bisect() {
            Some((low, high)) => {
                assert!(x.members().all(|a| low.contains(a) != high.contains(a)), "{x:?}")
            }
            None => assert_eq!(x.as_singleton(), x.members().next()),
        }
    }
}

#[test]
fn widening_stops() {
    let mut set = FloatSet::singleton(Float::from_f64(1.0));
    let changes = (1..1000).filter(|&step| {
        let wider = set.widen(
            &FloatSet::singleton(Float::from_f64(0.5f64.powi(step))),
            &[Float::from_f64(1e-9)],
        );
        std::mem::replace(&mut set, wider) != wider
    });
    assert_eq!(changes.count(), 3);
}

#[test]
fn pieces_that_touch_print_as_one_interval() {
    let set = FloatSet::from_f64_bounds(Format::BINARY32, -1.0, 2.5)
        .join(&FloatSet::nan(Format::BINARY32));
    assert_eq!(set.to_string(), "[-1, 2.5] or nan");
    assert_eq!(set.without_zero().without_nan().to_string(), "[-1, -1e-45] or [1e-45, 2.5]");
}
