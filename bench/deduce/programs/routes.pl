:- table distance(_, min).
distance(n0, 0).
distance(Y, E) :- distance(X, D), road(X, Y, K), E is D + K.
total(N) :- aggregate_all(sum(D), distance(_, D), N).
