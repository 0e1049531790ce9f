package resonance

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
)

// Stored forms are a line that names the format and its version, little-endian
// float64 numbers, and the CRC-32 of both.
const (
	memoryFormat = "fzr resonance memory 1\n"
	streamFormat = "fzr resonance stream 1\n"
)

var errDamaged = errors.New("it is damaged")

type writer struct{ data []byte }

func (w *writer) put(numbers ...float64) {
	for _, x := range numbers {
		w.data = binary.LittleEndian.AppendUint64(w.data, math.Float64bits(x))
	}
}

func (w *writer) putNodes(nodes []Node) {
	w.put(float64(len(nodes)))
	for _, node := range nodes {
		w.put(float64(node.Parent), float64(node.Count))
		w.put(node.Weights...)
	}
}

func (w *writer) putLearned(s *Settings, l *Learned) {
	w.put(float64(s.Mode), float64(len(s.Inputs)), float64(s.width()), float64(s.depth()), l.Vigilance)
	for _, scale := range l.Scales {
		w.put(scale.Min, scale.Low, scale.High, scale.Max)
	}
	w.put(l.Calibration...)
	w.put(l.Reach)
	w.putNodes(l.Nodes)
}

func (w *writer) sealed() []byte {
	return binary.LittleEndian.AppendUint32(w.data, crc32.ChecksumIEEE(w.data))
}

// A reader gives zeros once it has failed.
type reader struct {
	data []byte
	err  error
}

func newReader(format string, data []byte) *reader {
	end := len(data) - crc32.Size
	switch {
	case !bytes.HasPrefix(data, []byte(format)):
		return &reader{err: fmt.Errorf("it is not in the format %q", format[:len(format)-1])}
	case end < len(format) || binary.LittleEndian.Uint32(data[end:]) != crc32.ChecksumIEEE(data[:end]):
		return &reader{err: errDamaged}
	}
	return &reader{data: data[len(format):end]}
}

func (r *reader) require(holds bool, err error) {
	if !holds && r.err == nil {
		r.data, r.err = nil, err
	}
}

func (r *reader) number() float64 {
	if r.require(len(r.data) >= 8, errDamaged); r.err != nil {
		return 0
	}
	x := math.Float64frombits(binary.LittleEndian.Uint64(r.data))
	r.data = r.data[8:]
	r.require(math.Abs(x) <= MaxReading, errDamaged)
	return x
}

func (r *reader) numbers(n int) []float64 {
	list := make([]float64, n)
	for i := range list {
		list[i] = r.number()
	}
	return list
}

// count reads how many items of some numbers each follow.
func (r *reader) count(each int) int {
	n := r.number()
	if r.require(n >= 0 && n <= float64(len(r.data)/8/each), errDamaged); r.err != nil {
		return 0
	}
	return int(n)
}

func (r *reader) nodes(width int) []Node {
	nodes := make([]Node, r.count(width+2))
	for i := range nodes {
		node := Node{int(r.number()), int64(r.number()), r.numbers(width)}
		for _, x := range node.Weights {
			r.require(x >= 0, errDamaged)
		}
		r.require(node.Parent >= 0 && node.Parent <= i && node.Count > 0 && dot(node.Weights, node.Weights) > 0, errDamaged)
		nodes[i] = node
	}
	return nodes
}

func (r *reader) learned(s *Settings) *Learned {
	for _, want := range []int{int(s.Mode), len(s.Inputs), s.width(), s.depth()} {
		r.require(r.number() == float64(want), errors.New("it was learned with another mode, coding, or number of inputs or levels"))
	}
	l := &Learned{Vigilance: r.number()}
	for range s.Inputs {
		l.Scales = append(l.Scales, Scale{r.number(), r.number(), r.number(), r.number()})
	}
	l.Calibration, l.Reach, l.Nodes = r.numbers(len(Shares)), r.number(), r.nodes(s.width())
	r.require(r.err == nil && l.Calibration[0] > 0 && l.Reach > 0 && isWhole(l.Nodes, s.depth()), errDamaged)
	return l
}

// isWhole reports whether there are leaves, and all are at the given depth.
func isWhole(nodes []Node, depth int) bool {
	levels := make([]int, len(nodes)+1)
	for i, node := range nodes {
		levels[i+1] = levels[node.Parent] + 1
	}
	for _, leaf := range leaves(nodes) {
		if levels[leaf.Parent]+1 != depth {
			return false
		}
	}
	return len(nodes) > 0
}

// Encode returns the stored form of what a memory has learned.
func (m *Memory) Encode() []byte {
	w := writer{[]byte(memoryFormat)}
	w.putLearned(&m.Settings, m.Learned)
	return w.sealed()
}

// Decode reads what Encode wrote under like settings.
func Decode(s Settings, data []byte) (*Memory, error) {
	r := newReader(memoryFormat, data)
	return New(s, r.learned(&s)), r.err
}

// MustDecode is Decode for a constant that is known to be valid.
func MustDecode(s Settings, data string) *Memory {
	m, err := Decode(s, []byte(data))
	if err != nil {
		panic(err)
	}
	return m
}

// fingerprint tells memories apart whose streams would learn differently. The
// limit is left out, so that a stream that is full can go on under a higher one.
func (m *Memory) fingerprint() float64 {
	w := writer{[]byte(fmt.Sprintf("%q", m.Inputs))}
	w.put(float64(m.Mode), float64(m.width()), float64(m.depth()), m.Noise, m.Vigilance, m.Rate, float64(m.Clusters), m.Usual)
	if m.Learned != nil {
		w.putLearned(&m.Settings, m.Learned)
	}
	return float64(crc32.ChecksumIEEE(w.data))
}

// Save returns the stored form of a stream.
func (s *Stream) Save(m *Memory) []byte {
	w := writer{[]byte(streamFormat)}
	w.put(m.fingerprint(), float64(len(s.early)/len(m.Inputs)))
	w.put(s.early...)
	if s.learned != nil {
		w.putLearned(&m.Settings, s.Memory(m).Learned)
		w.putNodes(s.usual)
		w.put(float64(s.fresh))
	}
	return w.sealed()
}

// Restore goes on from what Save returned. After an error the stream is as it was.
func (s *Stream) Restore(m *Memory, data []byte) error {
	r := newReader(streamFormat, data)
	r.require(r.number() == m.fingerprint(), fmt.Errorf("it was saved when %s had other inputs, settings or training", m.Name))
	next := Stream{early: r.numbers(r.count(len(m.Inputs)) * len(m.Inputs))}
	if len(r.data) > 0 {
		next.learned, next.usual, next.fresh = r.learned(&m.Settings), r.nodes(m.width()), int64(r.number())
	}
	if r.err != nil {
		return r.err
	}
	if next.learned != nil {
		if m.Learned != nil {
			next.learned.Groups = m.Learned.Groups
		}
		next.network, next.bank = newNetwork(&m.Settings, next.learned.Vigilance, next.learned.Nodes), bankOf(next.usual)
	}
	*s = next
	return nil
}
