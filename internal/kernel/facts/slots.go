package facts

import "sync/atomic"

// slots are a hash table whose length is a power of two. A slot is empty, or has a tag
// in its upper half and a number that is not 0 in its lower.
type slots []uint64

func tagged(tag, number uint32) uint64 { return uint64(tag)<<32 | uint64(number) }

// home is where the search for a tag starts.
func (s slots) home(tag uint32) int { return int(uint64(tag) * uint64(len(s)) >> 32) }

// seek returns the first slot from i on that has a tag or is empty, and its number.
// Another goroutine may be filling the table.
func (s slots) seek(tag uint32, i int) (int, uint32) {
	for ; ; i++ {
		i &= len(s) - 1
		if slot := atomic.LoadUint64(&s[i]); slot == 0 || uint32(slot>>32) == tag {
			return i, uint32(slot)
		}
	}
}

// vacancy returns the slot for one more entry with a tag.
func (s slots) vacancy(tag uint32) *uint64 {
	i := s.home(tag)
	for s[i] != 0 {
		i = (i + 1) & (len(s) - 1)
	}
	return &s[i]
}

func (s slots) isFull(used int) bool { return 4*used >= 3*len(s) }

// grown returns a larger copy, with room for one more than are used.
func (s slots) grown(used int) slots {
	size := max(8, 2*len(s))
	for 4*used >= 3*size {
		size *= 2
	}
	larger := make(slots, size)
	for _, slot := range s {
		if slot != 0 {
			*larger.vacancy(uint32(slot >> 32)) = slot
		}
	}
	return larger
}

// emptied takes time that follows how many were used.
func (s slots) emptied(used int) slots {
	if len(s) > 8*used+64 {
		return nil
	}
	clear(s)
	return s
}

// A directory is slots that one goroutine fills while others read.
type directory struct {
	slots atomic.Pointer[slots]
	used  int
}

// roomy returns the slots, with room for one more. Readers may go on in the old ones.
func (d *directory) roomy() slots {
	var old slots
	if current := d.slots.Load(); current != nil {
		old = *current
	}
	if !old.isFull(d.used) {
		return old
	}
	larger := old.grown(d.used)
	d.slots.Store(&larger)
	return larger
}
