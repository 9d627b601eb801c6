//! C++, Fortran and Rust.

use floatproof_environment::{Assumption, Subject};
use floatproof_frontend::{Language, Options, Project, load};
use floatproof_program::interpreter::Ending;
use floatproof_program::{Cell, Datum, Input, InputObject, Kind, Passing};

use crate::{
    call, call_with_object, double, example, float, int, loaded, raised, request, result, run,
    unsupported,
};

fn names(project: &Project) -> Vec<&str> {
    project.entries.iter().map(|&id| project.program.functions[id].name.as_str()).collect()
}

fn assert_sites_are_in(project: &Project, file: &str) {
    let program = &project.program;
    assert!(program.sites.iter().all(|site| program.files[site.position.file].ends_with(file)));
}

/// Fails with what to install, if the language has no compiler.
fn require(language: Language) {
    language.compiler().unwrap_or_else(|error| panic!("{error}"));
}

#[test]
fn cpp_has_readable_names_and_sites_at_the_users_calls() {
    let expression = "variance >= 0 && noise > 0".to_owned();
    let assumptions = vec![Assumption { subject: Subject::Entries(None), expression }];
    let project =
        load(&request(example("kalman.cpp"), Options { assumptions, ..Options::default() }))
            .unwrap();
    assert_eq!(
        names(&project),
        ["nav::Filter::update", "nav::Filter::deviation", "nav::normalise"]
    );
    assert_sites_are_in(&project, "kalman.cpp");
    assert_eq!(unsupported(&project), [""; 0]);
    assert_eq!(
        raised(&project, &call_with_object(&project, "nav::normalise", &[], &[])),
        [Kind::Invalid]
    );
    let update = |variance| {
        run(
            &project,
            &call_with_object(
                &project,
                "nav::Filter::update",
                &[(4, float(variance))],
                &[float(1.0), float(1.0)],
            ),
        )
        .ending
    };
    assert_eq!([update(1.0), update(-1.0)], [Ending::Returned, Ending::BrokenAssumption]);
}

#[test]
fn cpp_classes_containers_and_exceptions() {
    let text = "#include <cmath>\n#include <numeric>\n#include <stdexcept>\n#include <vector>
        struct Shape { virtual double area() const = 0; virtual ~Shape() {} };
        struct Square : Shape { double side; Square(double s) : side(s) {} double area() const override { return side * side; } };
        static const double unit = std::sqrt(4.0f);
        double total(double x) {
            if (x > 9) throw std::range_error(\"x\");
            Square square(x);
            const Shape &shape = square;
            std::vector<double> parts{shape.area(), unit};
            parts.push_back(std::sqrt(float(x)) + std::sqrt(float(x + 5)));
            return std::accumulate(parts.begin(), parts.end(), 0.0);
        }";
    let project = loaded("a.cpp", text, Options::default());
    assert_eq!(result(&project, &call(&project, "total", &[double(4.0)])), 23.0);
    assert_eq!(run(&project, &call(&project, "total", &[double(10.0)])).ending, Ending::Exited);
    assert_sites_are_in(&project, "a.cpp");
    let roots = project.program.sites.iter().filter(|site| {
        site.position.line == 13 && matches!(site.operation, floatproof_program::Operation::Math(_))
    });
    assert_eq!(roots.count(), 2);
}

/// A Fortran call, each of whose arguments is a list of scalars.
fn by_reference(project: &Project, name: &str, arguments: &[&[Datum]]) -> Input {
    let mut input = call(project, name, &[]);
    for scalars in arguments {
        let cells = (0..).step_by(8).zip(*scalars).map(|(offset, &value)| Cell { offset, value });
        let object = input.objects.push(InputObject { size: 64, cells: cells.collect() });
        input.calls[0].arguments.push(Datum::Object(object));
    }
    input
}

#[test]
fn fortran_intrinsics_compute() {
    require(Language::Fortran);
    let text = "function reduce(n, a)
          integer :: n
          real(8) :: a(n), reduce
          real(8), allocatable :: b(:)
          b = a
          b(2:n) = b(1:n-1)
          reduce = sum(b) + 10 * product(a) + 1000 * maxval(a, a < 4) + dot_product(a, a) / 100 + minval(a)
        end function
        function powers(x, n)
          integer :: n
          real(8) :: x, powers
          powers = x**n + x**5 + modulo(-x, 3d0) + nint(x * 1.25d0)
          print *, powers
        end function";
    let project = loaded("a.f90", text, Options::default());
    assert!(project.program.functions.iter().all(|function| !function.is_generated()));
    assert_sites_are_in(&project, "a.f90");
    let values = [1.0, 2.0, 5.0].map(double);
    assert_eq!(result(&project, &by_reference(&project, "reduce", &[&[int(3)], &values])), 2105.3);
    let powers = |x, n| by_reference(&project, "powers", &[&[double(x)], &[int(n)]]);
    assert_eq!(result(&project, &powers(2.0, -3)), 0.125 + 32.0 + 1.0 + 3.0);
    // The true result only underflows.
    assert_eq!(raised(&project, &powers(1e200, -2)), [Kind::Overflow]);
    assert_eq!(raised(&project, &powers(1e10, 0)), [Kind::Conversion]);
}

#[test]
fn fortran_parameters_have_their_names() {
    require(Language::Fortran);
    let project = load(&request(example("moments.f90"), Options::default())).unwrap();
    assert_eq!(names(&project), ["moments::mean", "moments::deviation", "moments::phase"]);
    assert_eq!(unsupported(&project), [""; 0]);
    let parameters = &project.program.functions[project.entries[0]].source_parameters;
    let described: Vec<_> = parameters.iter().map(|it| (it.name.as_str(), &it.passing)).collect();
    assert_eq!(described, [("n", &Passing::Indirect(0)), ("x", &Passing::Indirect(1))]);
}

#[test]
fn rust_slices_methods_and_library_calls() {
    require(Language::Rust);
    let request = floatproof_frontend::Request {
        flags: vec!["--cfg=testing".into()],
        ..request(example("easing.rs"), Options::default())
    };
    let project = load(&request).unwrap();
    assert_eq!(project.program.verify(), Ok(()));
    let mut found = names(&project);
    found.sort();
    assert_eq!(found, ["easing::Span::fraction", "easing::decibels", "easing::smoothstep"]);
    assert_sites_are_in(&project, "easing.rs");
    let decibels = |cells: &[_]| {
        call_with_object(&project, "easing::decibels", cells, &[Datum::Int { width: 64, bits: 2 }])
    };
    assert_eq!(result(&project, &decibels(&[(0, float(6.0)), (4, float(8.0))])), 20.0);
    assert_eq!(raised(&project, &decibels(&[])), [Kind::DivideByZero]);
    let function = &project.program.functions[project.function("easing::decibels").unwrap()];
    let [samples] = &function.source_parameters[..] else {
        panic!("{:?}", function.source_parameters)
    };
    assert_eq!(
        (samples.name.as_str(), &samples.passing),
        ("samples", &Passing::Direct(vec![(0, 0), (1, 8)]))
    );
}
