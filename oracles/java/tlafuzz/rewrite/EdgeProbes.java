package tlafuzz.rewrite;

import java.io.IOException;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeElement;
import java.lang.classfile.CodeModel;
import java.lang.classfile.CodeTransform;
import java.lang.classfile.Instruction;
import java.lang.classfile.Label;
import java.lang.classfile.MethodModel;
import java.lang.classfile.Opcode;
import java.lang.classfile.instruction.BranchInstruction;
import java.lang.classfile.instruction.ExceptionCatch;
import java.lang.classfile.instruction.LabelTarget;
import java.lang.classfile.instruction.LineNumber;
import java.lang.classfile.instruction.LookupSwitchInstruction;
import java.lang.classfile.instruction.TableSwitchInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.MethodTypeDesc;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import tlafuzz.runtime.Edges;

/** Inserts a coverage probe at each method entry, arm of a branch, switch target and exception handler. */
final class EdgeProbes {
    /** Adds a further probe at the start of a method, given the number of the method's entry edge. */
    interface EntryProbe {
        void add(CodeBuilder code, MethodModel method, int edge);
    }

    private static final ClassDesc EDGES = ClassDesc.of(Edges.class.getName());
    private static final MethodTypeDesc HIT = MethodTypeDesc.of(ConstantDescs.CD_void, ConstantDescs.CD_int);

    private final StringBuilder classes = new StringBuilder();
    private final StringBuilder methods = new StringBuilder();
    /** The probed methods of the class that is being rewritten. */
    private final List<MethodProbes> probed = new ArrayList<>();

    private final EntryProbe entryProbe;

    private int count;
    private int listed;

    EdgeProbes(EntryProbe entryProbe) {
        this.entryProbe = entryProbe;
    }

    /** How many edges have been numbered. */
    int count() {
        return count;
    }

    /** Records that the edges numbered since the last call belong to this class. */
    void endClass(String internalName) {
        String name = internalName.replace('/', '.');
        if (count > listed) {
            classes.append(count - listed).append(' ').append(name).append('\n');
            listed = count;
        }
        for (MethodProbes probes : probed) {
            methods.append(name).append(' ').append(probes.method.methodName().stringValue().replace(' ', '_'));
            probes.lines.forEach(line -> methods.append(' ').append(line));
            methods.append('\n');
        }
        probed.clear();
    }

    /**
     * Writes two tables beside a jar, in the order of the edges. One has each class's number of edges and its name. The
     * other has each method's class and name, and the source line of each of its edges.
     */
    void writeTables(Path jar) throws IOException {
        Files.writeString(jar.resolveSibling("classes.txt"), classes);
        Files.writeString(jar.resolveSibling("methods.txt"), methods);
    }

    /** Numbers the edges of the chosen methods, from where the last class left off. */
    ClassTransform transform(Predicate<MethodModel> chosen) {
        return ClassTransform.transformingMethods(chosen, (method, element) -> {
            if (element instanceof CodeModel code) {
                probed.add(new MethodProbes(code));
                method.transformCode(code, probed.getLast());
            } else {
                method.with(element);
            }
        });
    }

    private final class MethodProbes implements CodeTransform {
        private final Set<Label> landings = new HashSet<>();
        private final int first = count;
        private final MethodModel method;
        private final List<Integer> lines = new ArrayList<>();
        /** How many of the last edges lead to the instruction that comes next, and so get its line. */
        private int waiting;

        private int line;

        MethodProbes(CodeModel code) {
            method = code.parent().orElseThrow();
            for (CodeElement element : code) {
                switch (element) {
                    case ExceptionCatch handler -> {
                        // A call inside a handler that covers itself, as for `synchronized`, stops the JIT.
                        if (handler.catchType().isPresent()) {
                            landings.add(handler.handler());
                        }
                    }
                    case TableSwitchInstruction table -> {
                        landings.add(table.defaultTarget());
                        table.cases().forEach(arm -> landings.add(arm.target()));
                    }
                    case LookupSwitchInstruction lookup -> {
                        landings.add(lookup.defaultTarget());
                        lookup.cases().forEach(arm -> landings.add(arm.target()));
                    }
                    default -> {}
                }
            }
        }

        @Override
        public void atStart(CodeBuilder code) {
            // The writer starts a method again when a jump turns out too long.
            count = first;
            lines.clear();
            waiting = 0;
            line = 0;
            probe(code);
            entryProbe.add(code, method, first);
        }

        @Override
        public void accept(CodeBuilder code, CodeElement element) {
            if (element instanceof LineNumber number) {
                line = number.line();
            } else if (element instanceof Instruction && line != 0) {
                // The guards that another rewrite has put at the start of a method have no line.
                for (; waiting > 0; waiting--) {
                    lines.set(lines.size() - waiting, line);
                }
            }
            if (element instanceof BranchInstruction branch && isConditional(branch)) {
                Label taken = code.newLabel();
                Label notTaken = code.newLabel();
                code.branch(branch.opcode(), taken).goto_(notTaken).labelBinding(taken);
                probe(code);
                waiting = 0;
                code.goto_(branch.target()).labelBinding(notTaken);
                probe(code);
                return;
            }
            code.with(element);
            if (element instanceof LabelTarget target && landings.contains(target.label())) {
                probe(code);
            }
        }

        private static boolean isConditional(BranchInstruction branch) {
            return branch.opcode() != Opcode.GOTO && branch.opcode() != Opcode.GOTO_W;
        }

        private void probe(CodeBuilder code) {
            lines.add(line);
            waiting++;
            code.loadConstant(count++).invokestatic(EDGES, "hit", HIT);
        }
    }
}
