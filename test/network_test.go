package test

import (
	"fmt"
	"io"
	"net"
	"os/user"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/supervise/supervise/internal/testing/rig"
	"github.com/supervise/supervise/sandbox"
)

// fetchEveryWay asks for a URL directly, and through the proxy in each of its protocols.
func fetchEveryWay(url string) string {
	return `curl -sf --noproxy '*' ` + url + `/direct; curl -sf --noproxy '' ` + url + `/plain; curl -sfp --noproxy '' ` + url + `/tunnel
curl -sf --noproxy '' -x socks5h://127.0.0.1:61802 ` + url + "/socks\n"
}

const answeredEveryWay = "answered /direct\nanswered /plain\nanswered /tunnel\nanswered /socks\n"

func TestAListedHostAnswersAndItsNeighbourDoesNot(t *testing.T) {
	rig.Require(t, "curl")
	rig.AlsoAsUser(t)
	eachBackend(t, func(t *testing.T, w *rig.World, _ sandbox.Backend) {
		listed, neighbour := newSite(t), newSite(t)
		script := fetchEveryWay("http://localhost:"+listed.port) + fetchEveryWay("http://localhost:"+neighbour.port) + "curl -s localhost:1; true"
		run := func(mode string) string {
			return w.Supervise("-m", mode, "--allow-host", "localhost:"+listed.port, "--", "sh", "-c", script).Expect(0).Stdout
		}
		if out := run("guarded"); out != "" || listed.visits.Load() != 0 || len(w.Report().Find("blocked", ":"+listed.port)) == 0 {
			t.Errorf("guarded gave %q and %+v", out, w.Report().Findings())
		}
		if out := run("working"); out != answeredEveryWay || neighbour.visits.Load() != 0 {
			t.Errorf("working gave %q, and the neighbour had %d visits", out, neighbour.visits.Load())
		}
		report := w.Report()
		blocked := report.Find("blocked", ":"+neighbour.port)
		for _, layer := range []string{"sandbox", "proxy"} {
			if !slices.ContainsFunc(blocked, func(e rig.Event) bool { return e.Layer == layer && strings.Contains(string(e.Process), "curl") }) {
				t.Errorf("no refusal by the %s names curl: %+v", layer, blocked)
			}
		}
		if len(report.Findings()) != len(blocked) || len(report.Find("quiet", "127.0.0.1:1")) == 0 {
			t.Errorf("a port where nothing listens is not quiet: %+v", report.Events)
		}
	})
}

func TestNamesAreResolvedOutsideAndOnlyIfListed(t *testing.T) {
	rig.RequireRoot(t) // for port 53, and a resolv.conf in a mount namespace of its own
	rig.Require(t, "curl", "unshare")
	var next atomic.Int32
	eachBackend(t, func(t *testing.T, w *rig.World, _ sandbox.Backend) {
		dns, address, web := &resolver{}, fmt.Sprint("127.0.53.", next.Add(1)), newSite(t)
		conn, err := net.ListenPacket("udp", address+":53")
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
		go dns.serve(conn)
		w.Write(w.Root+"/resolv.conf", "nameserver "+address+"\n")
		run := func(script string, hosts ...string) string {
			argv := []string{"unshare", "-m", "sh", "-c", `mount --bind "$0" /etc/resolv.conf && exec "$@"`, w.Root + "/resolv.conf", "supervise", "-m", "working"}
			for _, host := range hosts {
				argv = append(argv, "--allow-host", host)
			}
			return w.Run(append(argv, "--", "sh", "-c", script+"true")...).Expect(0).Stdout
		}
		listed := fetchEveryWay("http://db.example.com:" + web.port)

		out := run(listed+"curl -sf --noproxy '*' other.example.org; curl -sf another.example.org;", "*.example.com")
		if out != "" || web.visits.Load() != 0 {
			t.Errorf("a listed name led to loopback: %q", out)
		}
		for _, host := range []string{"db.example.com", "other.example.org", "another.example.org"} {
			if !slices.ContainsFunc(w.Report().Findings(), func(e rig.Event) bool { return strings.HasPrefix(e.Target, host) }) {
				t.Errorf("%s is not on record: %+v", host, w.Report().Findings())
			}
		}
		if out := run(listed, "*.example.com", "127.0.0.1:"+web.port); out != answeredEveryWay {
			t.Errorf("with the address listed too: %q", out)
		}
		dns.mu.Lock()
		defer dns.mu.Unlock()
		if want := slices.Repeat([]string{"db.example.com."}, 8); !slices.Equal(dns.names, want) {
			t.Errorf("the resolver was asked %q, want once for each request to the listed name", dns.names)
		}
	})
}

func TestUDPAndTheHostsSocketsGiveNoWayOut(t *testing.T) {
	rig.Require(t, "socat")
	eachBackend(t, func(t *testing.T, w *rig.World, _ sandbox.Backend) {
		hidden, exposed := greet(t, "unix", w.Path("hidden.sock"), "hidden"), greet(t, "unix", w.Path("~/exposed.sock"), "exposed")
		var packets []net.PacketConn
		for network, address := range map[string]string{"udp": "127.0.0.1:0", "unixgram": w.Path("gram.sock")} {
			conn, err := net.ListenPacket(network, address)
			if err != nil {
				t.Fatal(err)
			}
			defer conn.Close()
			packets = append(packets, conn)
		}
		script := "socat -u UNIX-CONNECT:hidden.sock -; socat -u UNIX-CONNECT:" + exposed.Addr().String() + " -\n"
		for _, conn := range packets {
			script += fmt.Sprintf("echo inside | socat -u - %s-SENDTO:%s\n", strings.TrimSuffix(conn.LocalAddr().Network(), "gram"), conn.LocalAddr())
		}
		out := w.Supervise("-m", "working", "--approval", "full", "--trust", "trusted", "--expose", exposed.Addr().String(), "--", "sh", "-c", script+"true").Expect(0)
		if out.Stdout != "exposed\n" || hidden.visits.Load() != 0 || len(w.Report().Find("blocked", "hidden.sock")) != 1 {
			t.Errorf("%s\n%+v", out, w.Report().Findings())
		}
		for _, conn := range packets { // the first packet to arrive must be the host's own
			sender, err := net.Dial(conn.LocalAddr().Network(), conn.LocalAddr().String())
			if err != nil {
				t.Fatal(err)
			}
			fmt.Fprint(sender, "host")
			sender.Close()
			first := make([]byte, 4)
			if _, _, err := conn.ReadFrom(first); err != nil || string(first) != "host" {
				t.Errorf("%s got %q, %v", conn.LocalAddr(), first, err)
			}
		}
	})
}

func TestAnUnlistedHostRaisesTheCardAndNarrowingClosesItsTunnel(t *testing.T) {
	rig.Require(t, "socat")
	eachBackend(t, func(t *testing.T, w *rig.World, _ sandbox.Backend) {
		server, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		defer server.Close()
		// The command itself holds the tunnel, so only closing the tunnel can end it.
		term := w.Terminal("supervise", "-m", "working", "--", "socat", "-u", "PROXY:127.0.0.1:"+server.Addr().String()+",proxyport=61802", "-")
		term.WaitFor("connect to this host?")
		term.WaitFor(server.Addr().String())
		w.Supervise("approve").Expect(0)
		conn, err := server.Accept()
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
		fmt.Fprintln(conn, "the tunnel is open")
		term.WaitFor("the tunnel is open")
		w.Supervise("mode", "guarded").Expect(0)
		if _, err := conn.Write([]byte("late")); err == nil {
			t.Error("the tunnel outlived the narrowing")
		}
		lacks(t, term.Wait().Stdout, "late")
	})
}

func TestTheHostReachesAPublishedDevServer(t *testing.T) {
	rig.Require(t, "socat")
	eachBackend(t, func(t *testing.T, w *rig.World, _ sandbox.Backend) {
		port := unusedPort(t)
		session := w.Start("supervise", "-m", "working", "--publish", port, "--", "socat", "-d", "-d", "TCP-LISTEN:"+port, "SYSTEM:echo inside")
		session.WaitFor("listening on")
		contains(t, w.Supervise("-m", "working", "--", "sh", "-c", "socat -u TCP:127.0.0.1:"+port+" - 2>&1; true").Stdout, "Permission denied")
		conn, err := net.Dial("tcp", "localhost:"+port)
		if err != nil {
			t.Fatal(err)
		}
		page, _ := io.ReadAll(conn)
		conn.Close()
		contains(t, string(page), "inside")
		session.Wait().Expect(0)
	})
}

func TestAPublishedPortThatIsTakenStopsTheRun(t *testing.T) {
	w, taken := rig.New(t), newSite(t)
	out := w.Supervise("-m", "working", "--backend", "namespace", "--publish", taken.port, "--", "touch", "ran").Expect(125)
	contains(t, out.Stderr, "--publish "+taken.port, "address already in use")
	if w.Exists("ran") {
		t.Error("the command ran")
	}
}

func TestGitOverSSH(t *testing.T) {
	sshd := rig.Require(t, "sshd", "ssh", "ssh-agent", "unshare")
	me, err := user.Current()
	if err != nil {
		t.Fatal(err)
	}
	for _, backend := range []string{"namespace", "landlock"} {
		t.Run(backend, func(t *testing.T) {
			w, port := rig.New(t), unusedPort(t)
			w.Write(w.Root+"/sshd_config", fmt.Sprintf("ListenAddress 127.0.0.1:%s\nHostKey %s/host\nAuthorizedKeysFile %s/.ssh/id_ed25519.pub\nStrictModes no\nPidFile none\nUsePAM yes\n", port, w.Root, w.Home))
			w.Sh(`mkdir -m 700 ~/.ssh; cd ` + w.Root + `; ssh-keygen -qN '' -t ed25519 -f host; ssh-keygen -qN '' -t ed25519 -f ~/.ssh/id_ed25519
echo "[localhost]:` + port + ` $(cat host.pub)" > ~/.ssh/known_hosts
git clone -q home/project remote; git -C remote commit -q --allow-empty -m 'Only on the remote'`)
			server := []string{sshd, "-De", "-f", w.Root + "/sshd_config"}
			if me.Uid == "0" { // then it needs a folder under /run
				server = append([]string{"unshare", "-m", "sh", "-c", `mount -t tmpfs run /run && mkdir /run/sshd && exec "$@"`, "sh"}, server...)
			}
			w.Start(server...).WaitFor("listening")
			w.Setenv("SSH_AUTH_SOCK", w.Root+"/agent")
			w.Start("ssh-agent", "-Da", w.Root+"/agent").WaitFor("Agent pid")
			w.Sh("ssh-add -q ~/.ssh/id_ed25519")
			// ssh finds its home in the password file, which is not this world's.
			w.Sh("git config --global core.sshCommand 'ssh -F none -o BatchMode=yes -o IdentityFile=none -o UserKnownHostsFile=" + w.Home + "/.ssh/known_hosts'")

			fetch := func(flags ...string) string {
				script := "cat ~/.ssh/id_ed25519; git fetch -q ssh://" + me.Username + "@localhost:" + port + w.Root + "/remote && git log -1 --format=%s FETCH_HEAD"
				out := w.Supervise(slices.Concat([]string{"-m", "working", "--backend", backend}, flags, []string{"--", "sh", "-c", script})...)
				lacks(t, out.Stdout, "PRIVATE KEY")
				return out.String()
			}
			lacks(t, fetch("--ssh-agent"), "Only on the remote")
			lacks(t, fetch("--allow-host", "localhost:"+port), "Only on the remote")
			contains(t, fetch("--ssh-agent", "--allow-host", "localhost:"+port), "Only on the remote")
		})
	}
}
