//! Keeping the text of a long witness short. The lists of the JSON report stay whole.

/// The most items that a list shows.
const MOST_ITEMS: usize = 12;
/// The most items whose repetition in turn is shown as such.
const LONGEST_CYCLE: usize = 8;

/// Joins items; of a long list, only its ends.
pub(crate) fn abridged(items: &[String], separator: &str) -> String {
    if items.len() <= MOST_ITEMS {
        return items.join(separator);
    }
    let (first, last) = (&items[..MOST_ITEMS / 2], &items[items.len() - 2..]);
    let gap = format!("... {} more ...", items.len() - first.len() - last.len());
    [first, &[gap], last].concat().join(separator)
}

/// `a; then b (278 times); then {c; then d} (31 times)`
pub(crate) fn sequence(items: impl IntoIterator<Item = (String, usize)>, then: &str) -> String {
    let items: Vec<(String, usize)> = items.into_iter().collect();
    let run = |run: &[(String, usize)]| match run.iter().map(|(_, times)| times).sum() {
        1 => run[0].0.clone(),
        times => format!("{} ({times} times)", run[0].0),
    };
    let runs: Vec<String> = items.chunk_by(|a, b| a.0 == b.0).map(run).collect();
    let (mut shown, mut rest) = (Vec::new(), &runs[..]);
    while let Some(first) = rest.first() {
        let rounds = |period: usize| {
            rest.chunks_exact(period).take_while(|it| **it == rest[..period]).count()
        };
        let cycle = (2..=LONGEST_CYCLE).map(|period| (period, rounds(period))).find(|it| it.1 > 2);
        let (period, rounds) = cycle.unwrap_or((1, 1));
        shown.push(cycle.map_or_else(
            || first.clone(),
            |_| format!("{{{}}} ({rounds} times)", rest[..period].join(then)),
        ));
        rest = &rest[period * rounds..];
    }
    abridged(&shown, then)
}

/// An initialiser of C for these elements.
pub(crate) fn array(elements: &[(u64, String)]) -> String {
    const SHORTEST_RUN: usize = 5;
    let (mut items, mut next) = (Vec::new(), 0);
    for run in elements.chunk_by(|a, b| a.0 + 1 == b.0 && a.1 == b.1) {
        let (first, value) = &run[0];
        if run.len() >= SHORTEST_RUN {
            items.push(format!("[{first} ... {}] = {value}", first + run.len() as u64 - 1));
        } else {
            items.push(if *first == next { value.clone() } else { format!("[{first}] = {value}") });
            items.extend(run[1..].iter().map(|_| value.clone()));
        }
        next = first + run.len() as u64;
    }
    format!("{{{}}}", abridged(&items, ", "))
}

/// An initialiser of C for these fields, of `count` in all. Few need no names.
pub(crate) fn record(fields: &[(&str, String)], count: usize) -> String {
    let bare = fields.len() == count && count <= 4;
    let item = |(name, value): &(&str, String)| {
        if bare || name.is_empty() { value.clone() } else { format!(".{name} = {value}") }
    };
    format!("{{{}}}", abridged(&fields.iter().map(item).collect::<Vec<_>>(), ", "))
}
