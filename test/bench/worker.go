package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// workerWord as the first argument makes this program the work that is measured, inside a sandbox or out.
const workerWord = "worker"

func worker(args ...string) []string { return append([]string{os.Args[0], workerWord}, args...) }

// work does its job once for each line of input, and answers with the nanoseconds that it took.
func work(job string, args []string) error {
	switch job {
	case "peak":
		return printPeak(args)
	case floorAlone, floorBare:
		return runOnFloor(job, args[0], args[1:])
	}
	do := map[string]func(round int, args []string) error{
		"idle": func(int, []string) error { return nil }, "hook": callHook, "download": download,
		"token": firstToken, "create": createFiles, "churn": churn,
	}[job]
	for round, in := 0, bufio.NewScanner(os.Stdin); in.Scan(); round++ {
		began := time.Now()
		if err := do(round, args); err != nil {
			return err
		}
		fmt.Println(time.Since(began).Nanoseconds())
	}
	return nil
}

// printPeak starts the command from a small process, since a child's peak begins at its parent's.
func printPeak(argv []string) error {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := cmd.Run(); err != nil {
		return err
	}
	fmt.Println(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
	return nil
}

// callHook asks about a write as Claude Code does: it starts the client and pipes the call to it.
func callHook(round int, args []string) error {
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	cmd := exec.Command(args[0], "hook", "@supervise")
	cmd.Stdin = strings.NewReader(fmt.Sprintf(`{"session_id":"s","cwd":%q,"permission_mode":"default",
		"hook_event_name":"PreToolUse","tool_name":"Write","tool_use_id":"call%d",
		"tool_input":{"file_path":"%[1]s/file%[2]d.go","content":%q}}`, dir, round, strings.Repeat("// A line.\n", 200)))
	out, err := cmd.Output()
	if err == nil && !bytes.Contains(out, []byte(`"allow"`)) {
		return fmt.Errorf("the hook answered %q", out)
	}
	return err
}

// download reads a stream of the given length, through a tunnel as HTTPS would if there is a proxy.
func download(_ int, args []string) error {
	address, length := args[0], args[1]
	first := address
	proxy, err := url.Parse(os.Getenv("HTTPS_PROXY"))
	if err == nil && proxy.Host != "" {
		first = proxy.Host
	}
	conn, err := net.Dial("tcp", first)
	if err != nil {
		return err
	}
	defer conn.Close()
	in := bufio.NewReaderSize(conn, 256<<10)
	if first != address {
		fmt.Fprintf(conn, "CONNECT %s HTTP/1.1\r\nHost: %[1]s\r\n\r\n", address)
		reply, err := http.ReadResponse(in, &http.Request{Method: http.MethodConnect})
		if err != nil {
			return err
		} else if reply.StatusCode != http.StatusOK {
			return errors.New("the proxy answered " + reply.Status)
		}
	}
	n, err := strconv.Atoi(length)
	if err == nil {
		_, err = in.Discard(n)
	}
	return err
}

// firstToken sends a request of the size of an agent's, on a new connection, and reads up to the first text.
func firstToken(int, []string) error {
	body := fmt.Sprintf(`{"model":"claude-opus-5-6","stream":true,"max_tokens":100,"tools":[{"name":"Read"}],
		"messages":[{"role":"user","content":%q}]}`, strings.Repeat("ten bytes ", 10_000))
	request, err := http.NewRequest(http.MethodPost, os.Getenv("ANTHROPIC_BASE_URL")+"/v1/messages", strings.NewReader(body))
	if err != nil {
		return err
	}
	request.Header = http.Header{"X-Api-Key": {os.Getenv("ANTHROPIC_API_KEY")}, "Content-Type": {"application/json"}}
	reply, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return err
	}
	defer func() { go drain(reply.Body) }()
	for lines := bufio.NewScanner(reply.Body); lines.Scan(); {
		if strings.Contains(lines.Text(), "text_delta") {
			return nil
		}
	}
	return errors.New("no text in a reply with status " + reply.Status)
}

func drain(body io.ReadCloser) {
	_, _ = io.Copy(io.Discard, body)
	body.Close()
}

// eachFile names args[1] files below args[0], a hundred to a folder.
func eachFile(args []string, do func(path string) error) error {
	n, err := strconv.Atoi(args[1])
	for i := 0; i < n && err == nil; i++ {
		dir := fmt.Sprintf("%s/%d", args[0], i/100)
		if i%100 == 0 {
			err = os.MkdirAll(dir, 0o755)
		}
		err = errors.Join(err, do(fmt.Sprintf("%s/%d.txt", dir, i)))
	}
	return err
}

func createFiles(_ int, args []string) error {
	return eachFile(args, func(path string) error { return os.WriteFile(path, []byte("text\n"), 0o644) })
}

// operationsPerFile is what churn does, each time under names that are new.
const operationsPerFile = 5

func churn(_ int, args []string) error {
	return eachFile(args, func(path string) error {
		return errors.Join(
			os.WriteFile(path+".new", []byte("first\n"), 0o644), os.Rename(path+".new", path),
			os.WriteFile(path, []byte("second\n"), 0o644), os.Chmod(path, 0o600), os.Remove(path))
	})
}
