package tlafuzz.rewrite;

import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeElement;
import java.lang.classfile.CodeModel;
import java.lang.classfile.CodeTransform;
import java.lang.classfile.Label;
import java.lang.classfile.MethodModel;
import java.lang.classfile.instruction.ExceptionCatch;
import java.lang.classfile.instruction.LabelTarget;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.MethodTypeDesc;
import java.util.Set;
import java.util.stream.Collectors;
import tlafuzz.runtime.Errors;

/** Tells {@link Errors} of each exception that the checker catches, and of each error that it reports. */
final class ErrorProbes implements CodeTransform {
    private static final ClassDesc ERRORS = ClassDesc.of(Errors.class.getName());
    private static final MethodTypeDesc CAUGHT = MethodTypeDesc.of(ConstantDescs.CD_void, ConstantDescs.CD_Throwable);

    private static final Set<String> REPORTERS = Set.of(
            "tlc2/output/MP.printError", "tla2sany/semantic/Errors.addError", "tla2sany/semantic/Errors.addMessage");

    private final Set<Label> handlers;
    private final boolean isReporter;

    private ErrorProbes(CodeModel code, boolean isReporter) {
        this.isReporter = isReporter;
        handlers = code.exceptionHandlers().stream()
                .filter(handler -> handler.catchType().isPresent())
                .map(ExceptionCatch::handler)
                .collect(Collectors.toSet());
    }

    /** The transform that adds the probes to the class with this internal name. */
    static ClassTransform transform(String className) {
        // The pretty printer throws at the end of most values, and would crowd out the errors that matter.
        if (className.startsWith("tlc2/pprint/")) {
            return ClassTransform.ACCEPT_ALL;
        }
        return (out, member) -> {
            // JavaCC's lookahead methods are skipped, since they throw to end each scan.
            if (member instanceof MethodModel method && !method.methodName().stringValue().startsWith("jj_")) {
                boolean isReporter = REPORTERS.contains(className + "." + method.methodName());
                out.transformMethod(method, (builder, element) -> {
                    if (element instanceof CodeModel code) {
                        builder.transformCode(code, new ErrorProbes(code, isReporter));
                    } else {
                        builder.with(element);
                    }
                });
            } else {
                out.with(member);
            }
        };
    }

    @Override
    public void atStart(CodeBuilder code) {
        if (isReporter) {
            code.invokestatic(ERRORS, "reported", ConstantDescs.MTD_void);
        }
    }

    @Override
    public void accept(CodeBuilder code, CodeElement element) {
        code.with(element);
        if (element instanceof LabelTarget target && handlers.contains(target.label())) {
            code.dup().invokestatic(ERRORS, "caught", CAUGHT);
        }
    }
}
