package text

import (
	"encoding/binary"
	"fmt"
	"net/netip"
	"strings"

	"github.com/fzr-lang/fzr/internal/kernel/value"
)

// Network is the IP addresses that start with the same bits. An IPv4 address stands as ::ffff:a.b.c.d.
type Network struct {
	High, Low         uint64
	HighMask, LowMask uint64
	IsV4              bool
}

func halves(address netip.Addr) (high, low uint64) {
	all := address.As16()
	return binary.BigEndian.Uint64(all[:8]), binary.BigEndian.Uint64(all[8:])
}

// ParseNetwork reads one such as 10.0.0.0/8, or a single address.
func ParseNetwork(s string) (Network, error) {
	s = strings.TrimSpace(s)
	prefix, err := netip.ParsePrefix(s)
	if err != nil {
		address, err := netip.ParseAddr(s)
		if err != nil {
			return Network{}, fmt.Errorf("%.60q is not a network such as 10.0.0.0/8 or 2001:db8::/32", s)
		}
		prefix = netip.PrefixFrom(address, address.BitLen())
	}
	address, bits := prefix.Masked().Addr(), uint(prefix.Bits()+128-prefix.Addr().BitLen())
	n := Network{HighMask: ^(^uint64(0) >> bits), LowMask: ^uint64(0) << (128 - bits), IsV4: address.Unmap().Is4()}
	n.High, n.Low = halves(address)
	return n, nil
}

// InNetwork is 1 for an address of the network.
func InNetwork(s string, n *Network) (float64, error) {
	if v4, ok := plainV4(s); ok {
		return value.Truth(n.IsV4 && (0xffff<<32|v4)&n.LowMask == n.Low), nil
	}
	address, err := netip.ParseAddr(strings.TrimSpace(s))
	if err != nil {
		return 0, fmt.Errorf("is %.60q, which is not an IP address", s)
	}
	high, low := halves(address)
	return value.Truth(n.IsV4 == address.Unmap().Is4() && high&n.HighMask == n.High && low&n.LowMask == n.Low), nil
}

// plainV4 reads the commonest addresses in a third of netip's time, and leaves all others to that.
func plainV4(s string) (address uint64, ok bool) {
	i := 0
	for part := 0; part < 4; part++ {
		if i >= len(s) || s[i]-'0' > 9 {
			return 0, false
		}
		octet := uint64(s[i] - '0')
		for i++; i < len(s) && s[i]-'0' <= 9 && octet-1 < 25; i++ {
			octet = 10*octet + uint64(s[i]-'0')
		}
		if octet > 255 || i < len(s) && s[i] != '.' {
			return 0, false
		}
		address, i = address<<8|octet, i+1
	}
	return address, i == len(s)+1
}

// InNamedNetwork is InNetwork for a network that is no constant.
func InNamedNetwork(s, network string) (float64, error) {
	n, err := ParseNetwork(network)
	if err != nil {
		return 0, fmt.Errorf("has no network to lie in: %w", err)
	}
	return InNetwork(s, &n)
}
