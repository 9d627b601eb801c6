//! The reduced product of the listed domains (Cousot and Cousot, 1979). They reduce each other
//! through queries and ranges, as in Cousot and others, "Combination of abstractions in the Astrée
//! static analyzer" (2006).

/// Declares the modules of the listed domains, `AbstractEnv` and the law tests.
///
/// The first domain holds the ranges, and so decides which nodes are known. The environment runs
/// its transfer functions itself, since they also tell the exceptions.
macro_rules! reduced_product {
    ($ranges:ident::$Ranges:ident, $($module:ident::$Domain:ident,)*) => {
        mod $ranges;
        $(mod $module;)*

        use floatproof_range::Relation;

        use self::correspondence::{Join, Links};
        use self::domain::{Domain, Infeasible, Narrowing};
        use self::queries::{LinearForm, Neighbours, Queries};
        use crate::graph::{Expression, Graph, NodeId};
        use crate::sets::set::Set;
        use crate::sets::widen::Widening;

        /// What is known of the nodes on some paths. Forgetting any of it is sound.
        ///
        /// Each method does for all domains what that of [`Domain`] does for one.
        #[derive(Clone, Debug, Default)]
        pub(crate) struct AbstractEnv {
            pub $ranges: $ranges::$Ranges,
            $($module: $module::$Domain,)*
        }

        impl AbstractEnv {
            pub fn includes(
                &self,
                other: &Self,
                graph: &Graph,
                image: &impl Fn(NodeId) -> NodeId,
            ) -> bool {
                self.$ranges.includes(&other.$ranges, graph, other, image)
                    $(&& self.$module.includes(&other.$module, graph, other, image))*
            }

            pub fn join_or_widen(
                &self,
                right: &Self,
                graph: &mut Graph,
                links: &Links,
                widening: Option<Widening>,
            ) -> Self {
                fn one<D: Domain>(
                    [left, right]: [&D; 2],
                    graph: &mut Graph,
                    join: &Join<AbstractEnv>,
                    widening: Option<Widening>,
                ) -> D {
                    match widening {
                        Some(widening) => left.widen(right, graph, join, widening),
                        None => left.join(right, graph, join),
                    }
                }
                let mut joined = Self::default();
                let join = Join { left: self, right, joined: &joined, links };
                joined.$ranges = one([&self.$ranges, &right.$ranges], graph, &join, widening);
                $(
                    let join = Join { left: self, right, joined: &joined, links };
                    joined.$module = one([&self.$module, &right.$module], graph, &join, widening);
                )*
                joined
            }

            pub fn rename(&mut self, image: &impl Fn(NodeId) -> Option<NodeId>) {
                self.$ranges.rename(image);
                $(self.$module.rename(image);)*
            }

            pub fn describe(
                &self,
                graph: &Graph,
                name: &impl Fn(NodeId) -> Option<String>,
            ) -> Vec<String> {
                [self.$ranges.describe(graph, name), $(self.$module.describe(graph, name)),*].concat()
            }

            pub fn refine(&self, graph: &Graph, expression: &Expression, results: &mut Set, depth: u8) {
                $(self.$module.refine(graph, self, expression, results, depth);)*
            }

            pub fn assign(&mut self, graph: &Graph, node: NodeId) {
                $(
                    let mut domain = std::mem::take(&mut self.$module);
                    domain.assign(graph, self, node);
                    self.$module = domain;
                )*
            }

            pub fn assume_order(&mut self, graph: &Graph, left: NodeId, relation: Relation, right: NodeId) {
                $(
                    let mut domain = std::mem::take(&mut self.$module);
                    domain.assume(graph, self, left, relation, right);
                    self.$module = domain;
                )*
            }

            /// `env` gives the environment whose ranges `ranges` narrows.
            pub fn propagate<N: Narrowing>(
                ranges: &mut N,
                env: impl Fn(&mut N) -> &mut Self,
            ) -> Result<(), Infeasible> {
                $(
                    let domain = std::mem::take(&mut env(ranges).$module);
                    let outcome = domain.propagate(ranges);
                    env(ranges).$module = domain;
                    outcome?;
                )*
                Ok(())
            }

            pub fn visit_related(&self, visit: &mut impl FnMut(NodeId)) {
                $(self.$module.visit_related(visit);)*
            }
        }

        impl Queries for AbstractEnv {
            fn range<'g>(&self, graph: &'g Graph, node: NodeId) -> Option<&'g Set> {
                self.$ranges.get(graph, node)
            }

            fn order(&self, graph: &Graph, left: NodeId, right: NodeId, depth: u8) -> Relation {
                let possible = self.$ranges.order(graph, self, [left, right], depth, Relation::ANY);
                $(let possible = self.$module.order(graph, self, [left, right], depth, possible);)*
                possible
            }

            fn neighbours(&self, graph: &Graph, node: NodeId) -> Neighbours {
                let mut found = Neighbours::new();
                $(self.$module.neighbours(graph, self, node, &mut found);)*
                found
            }

            fn linear_form(&self, graph: &Graph, node: NodeId) -> Option<LinearForm> {
                None$(.or_else(|| self.$module.linear_form(graph, self, node)))*
            }
        }

        #[cfg(test)]
        mod obeys_the_laws {
            #[test]
            fn $ranges() {
                super::laws::check(|env| &env.$ranges);
            }
            $(
                #[test]
                fn $module() {
                    super::laws::check(|env| &env.$module);
                }
            )*
        }
    };
}

pub(super) use reduced_product;
