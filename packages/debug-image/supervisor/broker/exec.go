package broker

import (
	"syscall"

	"breakglass-supervisor/proc"
)

// exec records a program, and lets the kernel run it. No broker can make this call for another process.
func (b *broker) exec(c *call, arg pathArg, argvAt uint64) answer {
	const mayExecute = 1
	if c.held != nil && proc.Of(int(c.thread)) == b.runner {
		return proceed // the stage becomes the runner, which is none of the user's doing
	}
	c.asKernel = true
	// A search of PATH tries many that are not there. They fail here, so none can run without a record.
	p, err := c.files.existing(c, arg)
	if err != nil {
		return result(err)
	} else if !p.file.is(syscall.S_IFREG) {
		return result(syscall.EACCES)
	} else if err := do("faccessat", atCwd, p.file.link(), mayExecute); err != nil {
		return result(err)
	}
	event := Event{Kind: "exec", PID: int(c.thread), Allowed: true, Path: p.file.path()}
	if event.Argv, err = c.argv(argvAt, int(b.terms.EventSize)); err != nil {
		return result(err)
	}
	// A call that a signal took back is not recorded, since it will come again.
	b.recorder(event, func() bool { return c.listener.send(c.id, proceed) })
	return answer{sent: true}
}

// argv reads a little more than an event has room for, so that the event knows when it is cut.
func (c *call) argv(address uint64, size int) (argv []string, err error) {
	var pointers []uint64
	for ; address != 0 && len(pointers) < size/len(`"",`); address += 8 {
		pointer, err := c.pointer(address)
		if err != nil {
			return nil, err
		} else if pointer == 0 {
			break
		}
		pointers = append(pointers, pointer)
	}
	for room := size; len(argv) < len(pointers) && room > 0; {
		argument, err := c.text(pointers[len(argv)], room)
		if err != nil && err != syscall.ENAMETOOLONG {
			return nil, err
		}
		argv, room = append(argv, argument), room-len(argument)
	}
	return argv, nil
}
