# shellcheck shell=bash
[[ $- == *i* ]] || return

# A copy is named after its session, which is too long for a prompt.
PS1='\[\e[1;31m\]debug\[\e[0m\] ${HOSTNAME/#breakglass-*/copy}:\[\e[1;34m\]\w\[\e[0m\]\$ '

# History lives in memory: the home directory is read-only.
unset HISTFILE
HISTSIZE=10000
HISTCONTROL=ignoredups
shopt -s checkwinsize

# A mounted volume is often writable by all, which ls would show as blue on green.
export LS_COLORS='ow=01;34:tw=01;34:st=01;34'
alias ls='ls --color=auto' ll='ls -l' grep='grep --color=auto'
# A large sort spills into $TMPDIR, which may be smaller than the file.
alias sort='sort --compress-program=gzip'

# The broker answers lookups over TCP alone, and these two pay no heed to glibc's settings.
[[ $RES_OPTIONS == *use-vc* ]] && alias dig='dig +tcp' nslookup='nslookup -vc -nosearch'

# shellcheck source=/dev/null
. /usr/share/bash-completion/bash_completion
