//! The words that games put on their buttons and end screens, in the main languages of the Latin
//! alphabet.

/// What a line of writing means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LabelMeaning {
    /// A button that carries on with the game on the board, such as "Keep going".
    Continue,
    /// A button that discards it for a new one, such as "Try again".
    NewGame,
    /// A button that closes a message, such as "OK".
    Dismiss,
    Yes,
    /// "Cancel" or "No".
    Cancel,
    /// A game's button that neither goes on nor starts anew, such as "Undo".
    Unrelated,
    /// A button that only an advert has, such as "No thanks".
    Advert,
    /// A heading such as "You win!".
    Won,
    /// A heading such as "Game over".
    Lost,
    /// A longer line that speaks of starting anew, such as "Do you want to start a new game?".
    AboutNewGame,
    /// Anything else, or what cannot be read for sure.
    Unknown,
}

/// The longer lists go by language: English, French, German, Spanish, Portuguese, Italian, Dutch,
/// Polish, Turkish, Indonesian, and then Swedish, Czech and Romanian together. "Congratulations"
/// alone is no win: adverts say it too.
const PHRASES: [(LabelMeaning, &str); 10] = [
    (
        LabelMeaning::Continue,
        "keep going, keep playing, continue, continue playing, continue game, play on, go on, resume, keep on playing,
         continuer, continuer à jouer, continuer la partie, poursuivre,
         weiter, weiterspielen, weiter spielen, weitermachen, fortsetzen, fortfahren,
         continuar, seguir, seguir jugando, continuar jugando, sigue jugando,
         continuar jogando, continuar a jogar,
         continua, continua a giocare, prosegui,
         doorgaan, ga door, verder spelen, doorspelen, ga verder,
         kontynuuj, graj dalej,
         devam, devam et,
         lanjut, lanjutkan,
         fortsätt, pokračovat, continuă",
    ),
    (
        LabelMeaning::NewGame,
        "try again, new game, play again, restart, restart game, retry, replay, start over, start again,
         start new game, start a new game, reset, reset game,
         rejouer, recommencer, réessayer, nouvelle partie, nouveau jeu, essayer encore,
         nochmal, noch einmal, neues spiel, neustart, neu starten, erneut versuchen, nochmal spielen, nochmal versuchen,
         nuevo juego, nueva partida, juego nuevo, reiniciar, reintentar, jugar de nuevo, volver a jugar,
         intentar de nuevo, inténtalo de nuevo, jugar otra vez,
         novo jogo, recomeçar, jogar novamente, tentar novamente, tente novamente, jogar de novo, tentar de novo,
         nuova partita, nuovo gioco, riprova, ricomincia, rigioca, gioca ancora, gioca di nuovo,
         nieuw spel, opnieuw, probeer opnieuw, opnieuw proberen, opnieuw spelen,
         nowa gra, zagraj ponownie, spróbuj ponownie, jeszcze raz,
         yeni oyun, tekrar dene, tekrar oyna, yeniden başla,
         main lagi, coba lagi, permainan baru,
         nytt spel, försök igen, spela igen, nová hra, zkusit znovu, joc nou",
    ),
    (LabelMeaning::Dismiss, "ok, okay, close, fermer, schliessen, cerrar, fechar, chiudi, sluiten, zamknij, kapat, tutup"),
    (LabelMeaning::Yes, "yes, confirm, oui, ja, sí, sim, tak, evet"),
    (LabelMeaning::Cancel, "cancel, no, annuler, non, abbrechen, nein, cancelar, não, annulla, annuleren, nee, anuluj, nie"),
    (LabelMeaning::Unrelated, "undo, share, tweet, menu, main menu, home, quit, exit, leaderboard"),
    (LabelMeaning::Advert, "no thanks, skip, skip ad, buy now, install, install now, download, claim, claim prize, learn more"),
    (
        LabelMeaning::Won,
        "you win, you won, you've won, you have won, victory, you reached 2048, you made 2048, you got 2048, game won,
         gagné, vous avez gagné, tu as gagné, victoire,
         gewonnen, du hast gewonnen, sie haben gewonnen,
         ganaste, ¡ganaste, has ganado, ¡has ganado, victoria, ¡victoria,
         você venceu, você ganhou, vitória,
         hai vinto, vittoria,
         je hebt gewonnen,
         wygrana, wygrałeś,
         kazandın, kazandınız,
         kamu menang, anda menang,
         du vann, vyhrál jsi, ai câștigat",
    ),
    (
        LabelMeaning::Lost,
        "game over, gameover, you lose, you lost, you have lost, no more moves, no moves left, defeat,
         perdu, vous avez perdu, tu as perdu, partie terminée, fin de partie, fin de la partie, jeu terminé,
         verloren, du hast verloren, spiel vorbei, spiel beendet,
         perdiste, ¡perdiste, has perdido, ¡has perdido, fin del juego, ¡fin del juego, juego terminado, ¡juego terminado,
         fim de jogo, fim do jogo, você perdeu,
         hai perso, partita finita, fine partita,
         je hebt verloren, spel voorbij,
         koniec gry, przegrana, przegrałeś,
         oyun bitti, kaybettin,
         permainan berakhir, kamu kalah,
         spelet är slut, konec hry, ai pierdut",
    ),
    (
        LabelMeaning::AboutNewGame,
        "new game, restart, start over, play again, try again, nouvelle partie, recommencer, neues spiel, nueva partida,
         reiniciar, novo jogo, nuova partita, nieuw spel",
    ),
];

/// Every known phrase, in lower case, with its meaning.
pub fn phrases() -> impl Iterator<Item = (&'static str, LabelMeaning)> {
    PHRASES
        .into_iter()
        .flat_map(|(label, list)| list.split(',').map(move |phrase| (phrase.trim(), label)))
}
