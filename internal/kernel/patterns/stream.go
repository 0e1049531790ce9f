package patterns

import (
	"context"
	"errors"
)

// ErrUnproved says that a search ran out of nodes, and may have missed embeddings.
var ErrUnproved = errors.New("the search ran out of nodes, so there may be more embeddings")

// Listener takes a record's object in place of its recognition.
type Listener func(*Recogniser)

// The ways in which an evaluation with a Listener ends.
var (
	ErrHeard   = errors.New("the object is handed over")
	ErrUnknown = errors.New("there is no object, since something that the patterns read has no value")
)

// Listen returns a context under which an evaluation goes only as far as the network.
func (n *Network) Listen(ctx context.Context, listener Listener) context.Context {
	return context.WithValue(ctx, n, listener)
}

func (r *Recogniser) hand(listener Listener, known bool) error {
	if !known {
		return ErrUnknown
	}
	listener(r)
	return ErrHeard
}

// Variables lists a formula's variables in the order of the source.
type Variables struct {
	Names  []string
	Places []Arg // in an embedding
}

// Stream runs evaluate as far as the network, and yields each embedding that a
// request asks for, as its class and the names and values of its variables. A
// value is a string or a float64, and the list is valid until the next is yielded.
func (n *Network) Stream(
	ctx context.Context, evaluate func(context.Context) error, request Request, variables []Variables,
	yield func(class int, names []string, values []any) bool,
) error {
	proved := false
	err := evaluate(n.Listen(ctx, func(r *Recogniser) {
		var values []any
		boxed := make([]any, len(r.Object.Cells))
		request.Visit = func(formula int, at []Node) bool {
			values = values[:0]
			for _, place := range variables[formula].Places {
				node := at[place]
				if boxed[node] == nil && r.Object.isElement[node] {
					boxed[node] = r.Value(node).Text
				} else if boxed[node] == nil {
					boxed[node] = r.Value(node).Number
				}
				values = append(values, boxed[node])
			}
			return yield(n.Formulas[formula].Class, variables[formula].Names, values)
		}
		proved = r.Match(request)
	}))
	switch {
	case !errors.Is(err, ErrHeard):
		return err
	case proved:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	}
	return ErrUnproved
}
