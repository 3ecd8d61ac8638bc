import { useEffect, useState } from "preact/hooks";

/** The layout of a subject, once it is there; or the error that came instead. */
export function useLayout<Subject, Layout>(
  subject: Subject,
  layOut: (subject: Subject) => Promise<Layout>,
): Layout | Error | undefined {
  const [done, setDone] = useState<{ subject: Subject; layout: Layout | Error }>();
  useEffect(() => {
    let wanted = true;
    void layOut(subject)
      .catch((error: unknown) => (error instanceof Error ? error : new Error(String(error))))
      .then((layout) => wanted && setDone({ subject, layout }));
    return () => void (wanted = false);
  }, [subject]);
  return done?.subject === subject ? done.layout : undefined;
}
