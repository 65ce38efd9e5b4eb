"""For each language, a small file and its outline."""

SAMPLES = {}

SAMPLES["desk/loans.py"] = (
    """\
import os

# How long.
DAYS, FINE = grace = 14, 1
@dataclass
class Loan:
    book: str
    def __init__(self):
        self.due = local = 0
    @overload
    def renew(self): ...
    # For real.
    async def renew(self):
        local = 1
        def inner(): pass

    def lend(self):
        pass


def lend(book):  # é
    return book
type Shelf[T] = list[T]
""",
    """constant DAYS 3-4; constant FINE 3-4; variable grace 3-4; class Loan 5-18;
    field Loan.book 7; method Loan.__init__ 8-9; field Loan.due 9; method Loan.renew 10-11;
    method Loan.renew 12-15; function Loan.renew.inner 15; method Loan.lend 17-18;
    function lend 21-22; type Shelf 23""",
)

SAMPLES["loans.js"] = (
    """\
const fs = require("fs");
/** How long. */
export const DAYS = 14;
export class Loan {
  constructor() { this.due = 0; const local = 1; }
  #secret = () => 1;
}
const desk = { open() {}, close: function () {}, hours: 8 };
exports.lend = async (book) => { let local; };
Book.prototype.shelve = function () {};
export default function () {}
describe("Loan", () => {
  describe.each([1])('ends, at last.', () => {
    it.skip(`ok`, async () => { const local = /a/.test("b"); });
  });
});
""",
    """constant DAYS 2-3; class Loan 4-7; method Loan.constructor 5; field Loan.due 5;
    method Loan.secret 6; variable desk 8; function desk.open 8; function desk.close 8;
    function lend 9; method Book.shelve 10; function default 11; suite Loan 12-16;
    suite Loan > ends, at last. 13-15; test Loan > ends, at last. > ok 14""",
)

SAMPLES["loans.ts"] = (
    """\
@Entity()
export abstract class Loan {
  constructor(private due: Date, days: number) {}
  /** Again. */
  @logged
  renew(): void {}
  abstract end(): void;
}
export function lend(book: string): Loan;
export function lend(book: any) {}
interface Book { title: string; shelve(): void }
enum State { Open, Late = 2 }
namespace Desk { export type Id = string; }
""",
    """class Loan 1-8; method Loan.constructor 3; field Loan.due 3; method Loan.renew 4-6;
    method Loan.end 7; function lend 9; function lend 10; interface Book 11;
    field Book.title 11; method Book.shelve 11; enum State 12; constant State.Open 12;
    constant State.Late 12; module Desk 13; type Desk.Id 13""",
)

SAMPLES["Desk.tsx"] = (
    """\
export const Desk = memo(({ books }: Props) => {
  const [open, setOpen] = useState(false);
  const close = () => setOpen(false);
  return <p onClick={close}>it's {books.length}</p>;
});
""",
    "variable Desk 1-5; function Desk.close 3",
)

SAMPLES["loans.go"] = (
    """\
package loans
const (
    // How long.
    Days, Grace = 14, 2
)
type Loan[T any] struct { due int }
// Renew renews.
func (l *Loan[T]) Renew() {
    var local int
}
type Desk interface { Lend() }
""",
    """constant Days 3-4; constant Grace 3-4; struct Loan 6; field Loan.due 6;
    method Loan.Renew 7-10; interface Desk 11; method Desk.Lend 11""",
)

SAMPLES["loans.rs"] = (
    """\
/// A loan.
#[derive(Debug)]
pub struct Loan<T> { due: T }
impl<T> Loan<T> {
    const DAYS: u8 = 14;
    pub fn renew(&self) {}
}
impl<T> fmt::Display for &Loan<T> {
    fn fmt(&self) {}
}
enum State { Open }
macro_rules! lend { () => {} }
cfg_net! {
    pub fn connect() {}
}
mod tests { fn renews() {} }
""",
    """struct Loan 1-3; field Loan.due 3; impl Loan 4-7; constant Loan.DAYS 5;
    method Loan.renew 6; impl Loan 8-10; method Loan.fmt 9; enum State 11;
    constant State.Open 11; macro lend 12; function connect 14; module tests 16;
    function tests.renews 16""",
)

SAMPLES["desk/Loan.java"] = (
    """\
package desk;
/** A loan. */
public class Loan {
    static final int DAYS = 14, grace = 2;
    Loan(int days) { int local; }
    @Override
    void renew() {}
    void renew(int days) {}
    enum State { OPEN }
    record Book(String title) {}
}
""",
    """class Loan 2-11; constant Loan.DAYS 4; field Loan.grace 4; method Loan.Loan 5;
    method Loan.renew 6-7; method Loan.renew 8; enum Loan.State 9;
    constant Loan.State.OPEN 9; class Loan.Book 10; field Loan.Book.title 10""",
)

SAMPLES["loan.rb"] = (
    """\
module Desk
  class Loan
    DAYS = 14
    attr_reader :due
    # Past due.
    private def late?; local = 1; end
    def initialize; @due = @book = 0; end
    def [](key); end
    def self.open; end
  end
end
RSpec.describe Desk::Loan do
  it "renews" do
  end
end
""",
    """module Desk 1-11; class Desk.Loan 2-10; constant Desk.Loan.DAYS 3;
    field Desk.Loan.due 4; method Desk.Loan.late? 5-6; method Desk.Loan.initialize 7;
    field Desk.Loan.book 7; method Desk.Loan.[] 8; method Desk.Loan.open 9;
    suite Desk::Loan 12-15; test Desk::Loan > renews 13-14""",
)

SAMPLES["loan.c"] = (
    """\
#define DAYS 14
typedef struct loan { int due; struct loan *next; } loan;
static int (*hook)(int), count = 0;
DESK_API(char *) title(void);
/* Lend it. */
static char *
lend(int days)
{
    int local;
}
int WINAPI main(void) {}
""",
    """macro DAYS 1; type loan 2; field loan.due 2; field loan.next 2; variable hook 3;
    variable count 3; prototype title 4; function lend 5-10; function main 11""",
)

SAMPLES["loan.cpp"] = (
    """\
namespace desk {
class DESK_EXPORT Loan : public Base {
  Q_OBJECT
  int* due_ GUARDED_BY(lock_);
  ~Loan();
  Loan& renew();
};
// Again.
template <class T>
Loan& Loan<T>::renew() { Lock local(lock_); }
bool Loan::operator()(int a) const {}
}
TEST(Loans, Renew) {}
""",
    """class Loan 2-7; field Loan.due_ 4; prototype Loan.~Loan 5; prototype Loan.renew 6;
    method Loan.renew 8-10; method Loan.operator() 11; test Loans > Renew 13""",
)

SAMPLES["Loan.cs"] = (
    """\
namespace Library.Desk;
/// <summary>A loan.</summary>
public class Loan
{
    const int Days = 14;
    public int Due { get { var local = 1; return local; } }
    [Obsolete]
    public void Renew(int days) {}
    public static Loan operator +(Loan a, int days) => a;
}
record Book(string Title);
""",
    """class Loan 2-10; field Loan.Days 5; field Loan.Due 6; method Loan.Renew 7-8;
    method Loan.operator+ 9; class Book 11; field Book.Title 11""",
)

SAMPLES["Loan.php"] = (
    """\
<?php
namespace Library;
#[Entity]
class Loan {
    const DAYS = 14;
    public int $days = 1;
    public function __construct(private int $due) {}
    /** Again. */
    public function renew() { $local = 1; }
}
function lend() {}
""",
    """class Loan 3-10; constant Loan.DAYS 5; field Loan.days 6; method Loan.__construct 7;
    field Loan.due 7; method Loan.renew 8-9; function lend 11""",
)

SAMPLES["Loan.kt"] = (
    """\
// A loan.
class Loan {
    @Test
    fun renew(
        days: Int
    ) {
        extend(days)
    }
}
""",
    "definition Loan 1-9; definition Loan.renew 3-8",
)

SAMPLES["guide.md"] = (
    "# Desk\n\n## Install\n\n### On Windows\nRun it.\n\n## Use\n",
    "section Desk 1-8; section Install 3-6; section On Windows 5-6; section Use 8",
)
SAMPLES["desk.toml"] = (
    "[loans]\ndays = 14\n\n[fines]\ndaily = 1\n",
    "section loans 1-2; section fines 4-5",
)
SAMPLES["desk.yaml"] = (
    "books:\n- a\n- b\n# Late.\nfines:\n  daily: 1\n",
    "definition books 1-3; definition fines 4-6",
)
