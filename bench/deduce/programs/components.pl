:- table component(_, min).
component(N, N) :- edge(N, _) ; edge(_, N).
component(M, L) :- component(N, L), (edge(N, M) ; edge(M, N)).
total(N) :- aggregate_all(sum(L), component(_, L), N).
