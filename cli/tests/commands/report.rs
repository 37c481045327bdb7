use crate::Desk;

#[test]
fn has_each_section_and_finds_the_only_campaign() {
    Desk::new().run("report").is(2, &["name the campaign with --corpus"]);
    let desk = Desk::new().with_stored_campaign();
    desk.run("report").is(0, &["c/report.md\nc/report.html\nc/triage.csv\n"]);
    let (markdown, page) = (desk.read("c/report.md"), desk.read("c/report.html"));
    for part in [
        "tlc-wrong-value-tail",
        "Tail(",
        "Verdicts by checker",
        "Time for each checker",
        "tlc2.tool.impl.Tool",
        "select-seq",
    ] {
        assert!(markdown.contains(part) && page.contains(part), "{part}");
    }
    assert!(markdown.starts_with("# tlafuzz report\n\n| Folder |") && page.contains("<details>"), "{markdown}");
    assert!(
        markdown.contains("(findings/tlc-wrong-value-tail/) | wrong value |") && markdown.contains("| 1 | not asked |")
    );
    assert!(page.contains("<polyline") && !page.contains("http://") && !page.contains("src="));
    let triage = desk.read("c/triage.csv");
    let rows: Vec<_> = csv::Reader::from_reader(triage.as_bytes()).into_records().map(Result::unwrap).collect();
    assert_eq!(rows.iter().map(|row| &row[4]).collect::<Vec<_>>(), ["known", "disagree"]);
}

#[test]
fn a_modules_text_and_a_checkers_output_stay_text() {
    let (desk, folder) = (Desk::new().with_stored_campaign(), "c/findings/tlc-wrong-value-tail");
    let markup = "</pre><script>alert(1)</script> | [a](b)";
    let summary = serde_json::json!({ "id": "x", "symptom": "crash", "headline": markup });
    desk.write(&format!("{folder}/finding.json"), summary.to_string());
    desk.write(&format!("{folder}/case.tla"), format!("```\n{markup}"));
    desk.write(&format!("{folder}/output.txt"), markup);
    desk.run("report --corpus c").is(0, &[]);
    let (markdown, page) = (desk.read("c/report.md"), desk.read("c/report.html"));
    assert_eq!((page.matches("&lt;/pre&gt;&lt;script&gt;").count(), page.matches("<script").count()), (4, 0));
    assert!(markdown.contains(&format!("````text\n```\n{markup}\n````")), "{markdown}");
    assert!(markdown.contains(r"\</pre\>\<script\>alert(1)\</script\> \| \[a\](b)"), "{markdown}");
}
