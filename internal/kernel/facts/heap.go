package facts

// Heap gives its items in the order of Before.
type Heap[T any] struct {
	Before func(a, b T) bool
	items  []T
}

// Len is the number of items.
func (h *Heap[T]) Len() int { return len(h.items) }

// Push adds an item.
func (h *Heap[T]) Push(item T) {
	h.items = append(roomy(h.items), item)
	i := len(h.items) - 1
	for ; i > 0 && h.Before(item, h.items[(i-1)/2]); i = (i - 1) / 2 {
		h.items[i] = h.items[(i-1)/2]
	}
	h.items[i] = item
}

// Pop removes the first item.
func (h *Heap[T]) Pop() T {
	first, last := h.items[0], h.items[len(h.items)-1]
	items, i := h.items[:len(h.items)-1], 0
	for child := 1; child < len(items); i, child = child, 2*child+1 {
		if child+1 < len(items) && h.Before(items[child+1], items[child]) {
			child++
		}
		if !h.Before(items[child], last) {
			break
		}
		items[i] = items[child]
	}
	h.items[i], h.items = last, items
	return first
}
