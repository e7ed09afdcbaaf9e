# Reads `objdump -dt` of a kernel and fails if its deepest chain of calls outgrows the stack.
# A call through a pointer may reach any function that nothing calls by name. Recursion and arrays
# of variable length are left to the model, which checks at run time.

function number(hex,    i, value) {
    for (i = 1; i <= length(hex); i++)
        value = 16 * value + index("0123456789abcdef", substr(hex, i, 1)) - 1
    return value
}

function add_call(caller, callee) {
    callees[caller, ++calls[caller]] = callee
    called[callee] = 1
}

function depth(name,    i, below) {
    if (!(name in deepest)) {
        deepest[name] = 0
        for (i = 1; i <= calls[name]; i++) {
            below = depth(callees[name, i])
            if (below > deepest[name]) {
                deepest[name] = below
                via[name] = callees[name, i]
            }
        }
        total[name] = frame[name] + deepest[name]
    }
    return total[name]
}

$NF == "__stack_size" { size = number($1) }

/^[0-9a-f]+ <.*>:$/ {
    current = substr($2, 2, length($2) - 3)
    frame[current] += 0
}

$2 ~ /^addi?$/ && $3 ~ /^sp,sp,-/ { frame[current] += substr($3, 8) }

# A frame past 2 KiB is made by adding a register that holds a negative multiple of 4096.
$2 == "lui" && $3 ~ /^t0,0xf/ { large = (1048576 - number(substr($3, 6))) * 4096 }
$2 == "add" && $3 == "sp,sp,t0" { frame[current] += large; large = 0 }

$2 ~ /^(j|jal|jalr|jr)$/ && $NF ~ /^<[^+]*>$/ { add_call(current, substr($NF, 2, length($NF) - 2)) }
$2 == "jalr" && $NF !~ /^</ { add_call(current, "(a pointer)") }

END {
    if (!size) {
        print elf ": cannot be read" > "/dev/stderr"
        exit 1
    }
    for (name in frame)
        if (!(name in called) && name != "_start")
            add_call("(a pointer)", name)
    # The resident firmware's own frame lies above the kernel's.
    resident = 32
    if (depth("_start") + resident > size) {
        for (name = via["_start"]; name != ""; name = via[name])
            chain = chain " > " name " " frame[name] + 0
        print elf ": the stack of " size " bytes would overflow:" substr(chain, 3) > "/dev/stderr"
        exit 1
    }
}
