package tlafuzz.rewrite;

import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeElement;
import java.lang.classfile.CodeTransform;
import java.lang.classfile.Label;
import java.lang.classfile.instruction.BranchInstruction;
import java.lang.classfile.instruction.LabelTarget;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.util.HashSet;
import java.util.Set;
import tlafuzz.runtime.Exit;

/** Lets the worker end a run that hangs, and keep its warm JVM: each backward jump asks whether to stop. */
final class LoopChecks implements CodeTransform {
    static final ClassTransform TRANSFORM =
            ClassTransform.transformingMethodBodies(CodeTransform.ofStateful(LoopChecks::new));

    private static final ClassDesc EXIT = ClassDesc.of(Exit.class.getName());

    private final Set<Label> passed = new HashSet<>();

    @Override
    public void accept(CodeBuilder code, CodeElement element) {
        if (element instanceof LabelTarget target) {
            passed.add(target.label());
        } else if (element instanceof BranchInstruction jump && passed.contains(jump.target())) {
            code.invokestatic(EXIT, "ifStopping", ConstantDescs.MTD_void);
        }
        code.with(element);
    }
}
