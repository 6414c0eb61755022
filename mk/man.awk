# Makes a man page of a command's --help, which is the first input, and of the table of run-time
# variables in the reference, which is the second. Takes the variables name and version.

function escaped(text,    result, i, letter) {
    for (i = 1; i <= length(text); i++) {
        letter = substr(text, i, 1)
        result = result (letter == "\\" ? "\\e" : letter == "-" ? "\\-" : letter == "'" ? "\\(aq" : letter)
    }
    return (result ~ /^\./ ? "\\&" : "") result
}

function enter(section, filled) {
    if (section == current)
        return
    print (verbatim ? ".fi\n" : "") ".SH " section (filled ? "" : "\n.nf")
    current = section
    verbatim = !filled
    paused = 0
}

function entry(term, text) {
    print ".TP\n\\fB" escaped(term) "\\fR"
    if (text != "")
        print escaped(text)
    paused = 0
}

BEGIN {
    about["wrapcc"] = "compile and link a program that measures its calls into libraries"
    about["wrapgen"] = "scan and rewrite libraries for wrapcc"
    about["wrapprof"] = "show what a program that wrapcc measured spent its time on"
    about["wraprun"] = "measure the library calls of a program that was never relinked"
    print ".TH " toupper(name) " 1 \"\" \"wrapcc " version "\"\n.ad l\n.nh\n.SH NAME"
    print name (name == "wrapcc" ? ", wrapcxx, wrapfc" : "") " \\- " about[name]
}

NR == FNR && (NR == 1 || (current == "SYNOPSIS" && NF)) {
    enter("SYNOPSIS", 1)
    split(substr($0, 8), columns, /  +/)
    entry(columns[1], columns[2])
    next
}
NR == FNR && /^Examples:/ { enter("EXAMPLES", 0); next }
NR == FNR && current == "EXAMPLES" { print escaped(substr($0, 3)); next }
NR == FNR && !NF { enter("DESCRIPTION", 1); paused = began; next }
NR == FNR && /^  [^ ]/ {
    split(substr($0, 3), columns, /  +/)
    entry(columns[1], columns[2])
    began = 1
    next
}
NR == FNR {
    sub(/^ +/, "")
    print (paused ? ".PP\n" : "") escaped($0)
    paused = 0
    began = 1
}

NR != FNR && /^## / { wanted = $0 == "## At run time" && name ~ /cc|run/ }
NR != FNR && wanted && /^\| `/ {
    enter("VARIABLES OF THE MEASURED PROGRAM", 1)
    gsub(/`|\[|\]\([^)]*\)/, "")
    split($0, columns, / *\| */)
    entry(columns[2], columns[3])
}

END {
    enter("EXIT STATUS", 1)
    print "1 for an error, and 2 for wrong usage" (name ~ /cc|run/ ? "; else that of the command that it runs." : ".")
    enter("SEE ALSO", 1)
    for (i = split("wraprun wrapprof wrapgen wrapcc", others); i; i--)
        if (others[i] != name)
            print ".BR " others[i] " (1),"
    print "and the manual in share/doc/wrapcc, beside the folder of these commands."
}
